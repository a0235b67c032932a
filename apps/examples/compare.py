import numpy as np

import heatfold

cloud = heatfold.sample("sphere", 4000)
spectrum = heatfold.learn_spectrum(cloud, modes=49)

x = cloud[:500]
learnt = spectrum.heat_kernel(0.25, x, x)
exact = heatfold.Manifold("sphere").heat_kernel(0.25, x, x)
print("relative error", np.linalg.norm(learnt - exact) / np.linalg.norm(exact))

table = heatfold.compare("sphere", [2000, 4000, 8000], [0.25])
heatfold.report(table).save("compare.html")
