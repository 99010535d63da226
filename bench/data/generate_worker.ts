import { type ColumnSpec, generateColumn } from "./generate.ts";

const scope = self as unknown as Worker;

scope.onmessage = ({ data }: MessageEvent<{ spec: ColumnSpec; rows: number }>): void => {
  const column = generateColumn(data.spec, data.rows);
  scope.postMessage(column, [column.values.buffer, column.validity.buffer]);
};
