heatfold rates circle --kernel matern --samples 500,1000,2000,4000 --repeats 3 --report rates.html
