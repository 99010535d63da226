import { deepStrictEqual } from "node:assert/strict";
import * as arrow from "apache-arrow";
import { column, fromColumns, readArrow, readParquet, writeArrow } from "../../mod.ts";
import { contents, unpacked, written } from "./files_support.ts";

const SHAPE = { union: { circle: { struct: { r: "int" } } }, discriminator: "kind" } as const;

const frame = fromColumns({
  n: column([1, null], "int"),
  shape: column([null, { kind: "circle", r: 2 }], SHAPE),
  pair: column([[0.5, NaN], null], { list: "f32", size: 2 }),
});

// That frame as release 0.1.0 wrote it, gzipped. These must always read; never write them anew.
const PARQUET = [
  "H4sIAAAAAAAAA4VTzW7bRhAerRlFBQzUCbIECejgQ0KkiBtZMWhbhYBi9E9V1l8dy8ohLUXJFhWRYUnbgn1JTz31GfoEfY",
  "ge+gx9nmKGFOW0LrogZmd35pv5ZmbZx2FRKnJHPutIIeEpQC6fgXhJoPs9NmdllkwCALYyIP4JERvIU6neg3yxu0WQbdhg",
  "lAQDAN8C/PFJgtyVz/dkdo3ZKXMawcgvIbMlpNB/bW3bYfhx9UPkzGeeLbMglRdCy/hgCu1RNLeDmRSkZx03dJZ0iB1Cul",
  "QC2w2lkNlOGQBMRVOWbnRFPrkXQlPcq5kHqqLn9bIBeanoJmR3dC3jS6Eq6nv1wjg2cnktt+7MRlPFywdunzwBfY/bRywk",
  "SAHlkiGorHvxj2PaCeFMyMl+VOfGbxnDz2u5dVM3GmX79+2D2RoCYJ0vl+TjLnDlXLEUalb11RvjF2H8lclrCk0klqp4ee",
  "/0UIKvDEXolIQ81N+Fqhg59U8Bel7bxuGwN/omHpT28+MCLROriDjAeH2HFcTaJbYQL7F6mdxifW2v8z2rg3RHxBoJk8wd",
  "PtdJ9G6OCoVbPr9dR8KzNOjJhxRfWY1Hy9s0RSI6/aNCYcX+LBorRGxF7qS5vJtWrUPLG9+duFZk+d1g5r11e4t2CTGieN",
  "F41C1OvPrhtLVcvRtQVRiL/t2rQuF4w2eY8qm1NnyCafPsCj9bY6q3SfuaZ4n4vZpQPC6lkfo262nQi1Vqct7M506TU2/4",
  "dBeEt0g95bCkVo4s/+zaHpWurUVwZHndwPG60bvvrcPZbftu2moXxwcDt+dHruNSH5bX02q7dHG+H1neMHDedG/tUTGYeI",
  "39yYHl9tx2aI/MD5a/j//bn+5p4T/60z1P+oBYWdjn7cWEa+FS2b/OxgFWV3iKFZ77SRz03vyH66eE1bhJJCvJ7Gm+NcrP",
  "dGJPJldP+DXTp1qx6JFaiMf0Lngodfoq3Mr4vaRBGyepuozRJCbsxaHZXuX9kowchN93zJ9DxX1mU4fxzcZiOjLnPX9oJn",
  "Pl1DXGO8n/8TkT7NNPx/UhaHpghz9dz66+DqPdm1kYuR/9XbP0+uD1vl7OA8QfXDwC6OOw+DfoG7QhFAYAAA==",
];
const ARROW = [
  "H4sIAAAAAAAAA+2VsW4TQRCGP9uHOTnGOQWLuLBQtKKgSAGhQW4gVBSRiNLgIgWWY5QVzsWyz0WILBoegYfgEVJQUPAACP",
  "Eo1F40u3OOOcvQUmQse3Zmduaf3X+03j86evX6MTjn3OcyJIjUSGhwm5iatykFf0RMrFp+oSLuMnxR+/7cuQdAU/O6QSef",
  "ND7q2bEPqJ3MnZNaO8A2cGmGdpKZjnn7ZM/smol9PzCdvRkbwLDXn6a9TnYxGizyf82dy7FaQVfaGrPZ4IyFVKkSUfXYVW",
  "Jdl4EfhZ4/Bt0QkFvA5LQ3Giz1/E17PgBe+J6nqT1PTefS9O24PxzIapKNp/1MVmPTMTbNzGw22zUndtIf2zOb9rJzCbyz",
  "6YmZsfZ8P93K+e4c+9NAAAt9yZ6EFhEb3PVW3XOZ56oui0/2exKAY+ecuJ57PPlATJ2acixfyZCcIFu0idlkG+knIWJL+c",
  "uxDhTrULFS1XWtHS/Vln7kjv0NsXoPLHJkGkN96VXmtVtaYFLnHk02fT+Cc3pNfEUwImq0FFtmWvKulP9cdNYV808d5h9/",
  "5mX/TsF+WLAfFeynhXovC/HDgt0t7BfJ5zYwo5e9FOcv8XV2tMZ/zfuqlJb2/wvfvxNBnsHXD7khPObnq9Ok4RkUxoMv8B",
  "st7jGveaUAbxQg5/vmfbp5n9r/wfv0vQz7/r/1N6m4oxdiBwAA",
];

Deno.test("files of the first release still read", async () => {
  deepStrictEqual(contents(await readParquet(unpacked(PARQUET))), contents(frame));
  deepStrictEqual(contents(await readArrow(unpacked(ARROW))), contents(frame));
});

Deno.test("types are noted in field metadata as documented", async () => {
  const { schema } = arrow.tableFromIPC(await written((target) => writeArrow(frame, target)));
  deepStrictEqual(schema.fields.map(({ metadata }) => [...metadata]), [
    [["lacuna:type", '"int"']],
    [["lacuna:type", '{"union":{"circle":{"struct":{"r":"int"}}},"discriminator":"kind"}']],
    [["lacuna:type", '{"list":"f32","size":2}']],
  ]);
});
