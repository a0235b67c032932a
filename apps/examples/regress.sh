heatfold fit data/levitus_1000m/train.csv --target y -o ocean.model --report ocean.html
heatfold predict ocean.model data/levitus_1000m/test.csv --gradient --std -o ocean.csv
heatfold evaluate ocean.model data/levitus_1000m/test.csv --target y
