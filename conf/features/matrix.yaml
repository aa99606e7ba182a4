# Your own matrix (.npy, .npz, .csv or .parquet), or a folder with one named after each review.
_target_: screensim.simulator.features.matrix_file.MatrixFile
path: ???
