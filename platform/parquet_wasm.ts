export * from "parquet-wasm/bundler";
