"""The statistics: NumPy in, NumPy out.

`data`, `fitted` and `storage` need only NumPy, so scoring from a stored model starts quickly.
`propensity` and `training` fit models, and import LightGBM.
"""
