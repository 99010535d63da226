import { deepStrictEqual, match, throws } from "node:assert/strict";
import * as arrow from "apache-arrow";
import { z } from "zod";
import {
  column,
  fromArrow,
  fromRows,
  readArrow,
  readJson,
  readParquet,
  scanParquet,
  writeParquet,
} from "../../mod.ts";
import { contents, duck, scratch, unpacked } from "../io/files_support.ts";
import { APACHE_FOLDER, apacheFiles } from "../io/parquet_support.ts";

/** One table that pyarrow wrote in batches of three rows: as a file, and as a zstd stream. */
const LAYOUTS = [
  [
    "H4sIADuPL2sC/+1YPVATQRR+e7mEMxNmdIzMqRQUzEhhoV0KZ4QZixTMmKExhTMQyI1hhHhCQHQsKCksLCkpU1pQUFKm",
    "TElpSWFhYUEBnG9vd83dN3e5RDuHZXZ2373v/e3bfdllYWnp5aunRAG3ixzRbZKtSCUqUJ4cnnETNtk8HDFGjhPcXcae",
    "WESvuV8Kohr3Ff5eJqnDZckC40o8L2udIi95Fe4z3G1SLc997V3Ta/Lo8J/kOJrfvQwCKSjxv3j++ErSoiT1TGuM0DYL",
    "3NvedkcqmmFcXWGn3Ig9dpU6Gi/p9Y63KX2oMfZA4e+n6d5tbOx420SfGXessJaMy43EEtXZvFK+y1i6ah7ipyN4ydva",
    "aS977ea2pA+1zLzUex3auFOO2BCk8sNLT5sNnxzG2CGOJjHOF9p3mSuv3dlaZ+crjPWvB76XI75I3bvSv+vBmq+oeT4J",
    "+5b7AfNPlb57Sesmc7vR2Hrj8XjMuB8Km8N1GKxbIdw3hfCrRdNBiH9QjsQm9HoUje7l3XXvA9tj7KLC54fl5RljOkF6",
    "ruVcaSRqMe4oyM51LRisWT9I3ndyf89qmnMe5rvHWHk+zFmR2TVnBdcougdtUudRyRLIqn02O2SfOYx3WMrR6ZR+yvPf",
    "1WsgW4lnqgKUQu1k2WT2otJR/HNWTc1wGWlrzqL+btGg5Si9lfSoY4jJCaCTvvvv1Wjq2CCOqXgcOTuMYV8YLXG/v1iD",
    "M2baozH8Nmpd4M9BXE9AzxPAzwNdA/11PZo4feDvgR9fge6C/S7EcQI5OwX9PT3O6PEc9J2DPSNo5B0Rt+eKuHwa7Ri7",
    "Iu7fHOANbdavAvwK2K8Cvwr8OvDr4M8K0C3At8BfH/g+2JPtbsKZsVJokXLG8in8NDzyxZj8LDqXQVsZ9CjyObhfRH0x",
    "/jRWk+OxQO/DhFpjR/ROpsSbtj5J9Uva2vv46S/0XTzXHplyEZMXELMI415Lzb/B5jL40ucJ51Zijketv5RRf8WI9Tf6",
    "GxdtDoxp9VlAHbOhXttQnw2+AnqrYL8K9mtA1wFfh3rfgv3oA94H+/vg3wHwD0H+EPw5An4abfz7Bv6dgP1T0N8DfT3g",
    "94HfB/4Z8M8gP9+BTvs9Mv7+BH8vQN7U33Hrm8iotyKjvomM+i7GrJfWP9brUf1N0i/nqynn1oL6nFRbh90DdblMjRPr",
    "ImLMXJfDxHuqGBJ/pPzFWqDeAuG5U3doJ3wFl3R0TX23M++Cvh3feOZeWivChhTxdXDs+Dl0o2f15p1+806/eaf/l+/0",
    "OoMXwv/Z/QYvhVdnuhMAAA==",
  ],
  [
    "H4sIADuPL2sC/6VYPUxUQRCe3ffufJAjOeUwh6I5En8wMdHyChMx0YTC4goLCxPukItHFDzhQDQW2lFSUmJhQmNigQkl",
    "dpSUlJYUFhYWFMJz9u9u3+z74WTJZt/sfDvzzezPAGEYhkceQBFEG4QC5CEHAX5hYz74OGwiRoznsJcRu8MBnmH/ywBq",
    "2Os4XwJho4wr84gr4HdJ22Q5oatir2D3QbUc9uevZ5uzOAb4IzSB1m/9DUOxUOD/4PftYyGzgrAzpjFM+8xjX2gudYSh",
    "CuKeKuzFsuUPqUJH44U812nOCw41xK4p/GiS7ZXGq+XmEsAHxG0rLBdxla1YbJuzx4q7iGVLfUv8mIUXusXlhenmwuyS",
    "kDf0mklh90T6OF+yfDBQ+4Oph/lGGwLE+BIHQzTOh5q72KvmQmdxDslXEds+6XEvWVyE7RXB76SX87r6zsVhX2JfQ/2u",
    "sjcSlzext68aiy+aOG4j7pfCejQPvbzl5bnJy1kOY6HEXypZsTGdj0Fje3plrvkW/SH2scLn0vblHmI6YfJei29lEaCF",
    "uM0we69rYS9n+2H8uRPn+5qWcc/lfu8hVtwPc1fE7pq7QnNkn0Ef1H1Ua4GsVefsWso5CxAf4KpAb6fgiVTCXZ0D0QoY",
    "rXoBCtI6cF/GX4Ves+9rUa65iqPfXVPXPMo6B72Wl/7z2r8Hye2KHit6HLZ0zLELiiu2ie93jiuFhgPktp6fB2i/kbKI",
    "v+inxO/5cj9anu0rGu8m78XrpcR7s494L+ixSvRPST7axE6b4NeJ/I3Y39PjdT3+JvqARfV3tTyq5RqL+jfyuJZXtWzy",
    "u86i9re0fEPL+8SekW+ZCR5dX+ZRf5PkYCTJhn+dR/mtEryRTf42iH6D+N8l+l2iPyT6Q8In8KLyBLkkRjZ8J4neyOPW",
    "3LBzLt37w627BTH4XII+CU/1rE99luxlyDxDzlrvvCdcg/woH6lnA90EJb5DLOEdaszEryMJiuVjEXf4XI6eEzlf+hx9",
    "PP3exjrrh/T9sufLX+TjzrpoDvWfrM4c3CMsDAI12L0ORVtf/BR9nz13HyTOw1uw+u59Gr+KPV/5Kh9AZjH0nnDwGOX3",
    "w7g7uq8zMZlw3qi/xDhY9JAGNi544BxiJ87GzPPYfSYXLNW/lUcHl3BRs3g6elJ8nTjOBQOpPEk7bf2FU9Zf9p/1dwSi",
    "5x2IPErqsak/NSK3iL2PRN4geFOPzXt9QPwfEP9HRC6TnBrZ1Ksqi/6+cNp6fYHUa6PfIet3yO8DB0SfJBt+R4RfkdT3",
    "CVIfp8hDPkX0LaJvEf0a0RvZ7M8mkXcI3siG7z7he0jWG2y/9Y1l1FuWUd9YRn1nfdbLrPX9yjwjXt9+P/zxriLrvXLe",
    "7ZmE+SQ/SfM8ve47711MjU3kn/Ye8zP+naPKZ/x7HLMRTnwM0tY7dTM2Pn4G/qosurx4ij/vjPXNav2eD4e/Kod9n79Q",
    "/W8B/gHaZ7wQoBMAAA==",
  ],
];

Deno.test("Arrow's maps, large lists, list views and run-end encoding read", async () => {
  const entry = (key: string, value: number | null) => ({ key, value });
  for (const lines of LAYOUTS) {
    deepStrictEqual(contents(await readArrow(unpacked(lines))), {
      runs: ["string", ["a", "a", null, "b"]],
      view: [{ list: "i32" }, [[4, 5], [], [2, null, 4], null]],
      large_view: [{ list: "string" }, [["x"], null, [], ["y", "z"]]],
      large: [{ list: "f64" }, [[1.5], null, [], [2.5, null]]],
      map: [
        { list: { struct: { key: "string", value: "i32" } } },
        [[entry("a", 1)], null, [], [entry("b", null), entry("c", 3)]],
      ],
      nested: [{ list: { list: "i8" } }, [[[7]], [], [[8, 9], [8, 9]], [[8, 9]]]],
      coded: ["string", ["p", "q", "p", null]],
    });
  }
});

Deno.test("elements under a missing Arrow list are dropped, and bad offsets are refused", () => {
  const lists = (offsets: number[]) => {
    const child = arrow.makeData({ type: new arrow.Int32(), data: Int32Array.of(1, 2, 3, 4) });
    const type = new arrow.List(new arrow.Field("item", child.type));
    const rows = { length: 3, nullCount: 1, nullBitmap: Uint8Array.of(0b101) };
    const data = arrow.makeData({ type, ...rows, valueOffsets: Int32Array.from(offsets), child });
    return fromArrow(new arrow.Table({ x: new arrow.Vector([data]) })).column("x");
  };
  deepStrictEqual(lists([0, 1, 3, 4]).toArray(), [[1], null, [4]]);
  deepStrictEqual(lists([0, 1, 3, 4]).flatten().toArray(), [1, 4]);
  throws(() => lists([0, 3, 1, 4]), /damaged/);
  throws(() => lists([0, 1, 3, 5]), /damaged/);
});

Deno.test("nested Parquet goes to DuckDB and back, also in slices of row groups", async () => {
  using folder = scratch();
  const theirs = folder.path("theirs.parquet"), ours = folder.path("ours.parquet");
  const query = `select i::int i,
    case when i % 7 > 0 then [case when j % 3 > 0 then range(j)::int[] end for j in range(i % 5)] end deep,
    map(['k' || j for j in range(i % 3)], [{a: [j::int]} for j in range(i % 3)]) pairs
    from range(5000) t(i)`;
  const expected = await duck(query);
  await duck(`copy (${query}) to '${theirs}' (row_group_size 2048)`);
  const frame = await readParquet(theirs);
  deepStrictEqual(frame.types.deep, { list: { list: "i32" } });
  deepStrictEqual(frame.toRows(), expected);
  await writeParquet(frame, ours);
  deepStrictEqual(await duck(`from '${ours}'`), expected);
  const some = (await scanParquet(theirs)).filter((c) => c.i.between(2000, 2100));
  deepStrictEqual((await some.collect({ engine: "cpu" })).toRows(), expected.slice(2000, 2101));
});

Deno.test(
  "a map with no values is a list of its keys",
  { ignore: apacheFiles().length === 0 },
  async () => {
    deepStrictEqual((await readParquet(`${APACHE_FOLDER}/map_no_value.parquet`)).toRows()[1], {
      my_map: [4, 5, 6].map((key) => ({ key, value: null })),
      my_map_no_v: [4, 5, 6],
      my_list: [4, 5, 6],
    });
  },
);

Deno.test("arrays that vary in size are lists with no size, and others keep theirs", async () => {
  const rows = [{ a: [1], b: [], c: [[1], []], d: [1, 2] }, {
    a: [2, 3],
    b: [],
    c: [[2], [3, 4]],
    d: null,
  }];
  const types = {
    a: { list: "i32" },
    b: { list: "bool" },
    c: { list: { list: "i32" }, size: 2 },
    d: { list: "i32", size: 2 },
  };
  for (
    const frame of [fromRows(rows), await readJson(new TextEncoder().encode(JSON.stringify(rows)))]
  ) {
    deepStrictEqual([frame.types, frame.toRows()], [types, rows]);
  }
  match(String(fromRows(rows)), /list<i32>.*\[2, 3\]/s);
  throws(() => column([[], [1], [], [2, "x"]], { list: "i32" }), /row 3 has "x"/);
  throws(() => column([[], 5 as never], { list: "i32" }), /row 1 has 5, not a list$/);
});

Deno.test("zod's arrays check their elements and their lengths", () => {
  const schema = z.object({ x: z.array(z.int().max(3)).max(2) });
  const make = (x: number[][]) => fromRows(x.map((x) => ({ x })), schema);
  deepStrictEqual(make([[1], []]).types.x, { list: "int" });
  throws(() => make([[1], [], [2, 4]]), /row 2 has 4/);
  throws(() => make([[1], [1, 1, 1]]), /row 1 has an array of 3/);
});
