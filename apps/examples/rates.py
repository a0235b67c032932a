import heatfold

study = heatfold.rate_study("circle", [500, 1000, 2000, 4000], kernel="matern", repeats=3)
if slopes := study.series[0].slopes:
    print(f"slope {slopes.measured}, theory {slopes.theory}")

heatfold.report(study).save("rates.html")
heatfold.plot(study).savefig("rates.png")
