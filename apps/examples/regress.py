import pandas as pd
from sklearn.metrics import root_mean_squared_error

import heatfold

train = pd.read_csv("data/levitus_1000m/train.csv")
cloud, known = train[["lat", "lon"]], train.y.notna()
model = heatfold.SpectralRegressor().fit(cloud[known], train.y[known], unlabeled=cloud[~known])

test = pd.read_csv("data/levitus_1000m/test.csv")
values, std = model.predict(test[["lat", "lon"]], return_std=True)
east, north = model.gradient(test[["lat", "lon"]]).T
print("test RMSE", root_mean_squared_error(test.y, values))

model.save("ocean.model")
model.report(cloud).save("ocean.html")
