# Simulated frames for the saved model of format 1 beside this file. Never regenerate them.
table: rows.csv
km_per_pixel: 5.08
calibration: calibration.csv
