// The references that one run moved, as a Parquet file.
CREATE (:Moves {graphres: $dataset, run: $run, table: $table})
