export * from "parquet-wasm/node";
