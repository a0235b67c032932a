heatfold sample sphere --dim 2 --points 4000 -o sphere.csv
heatfold compare sphere --cloud sphere.csv --time 0.25 --modes 49
heatfold compare sphere --dim 2 --points 2000,4000,8000 --time 0.25 --report compare.html
