/**
 * Renders a pass in which a thread takes four rows. It compiles more slowly than one for each row, but
 * its wide loads and stores fill the memory bus.
 */

import { declareRegisters, loadQuad, quadType, readRow, registersOf, writeRow } from "./quads.ts";
import { renderHead, renderMain, type RowShader } from "./row_shader.ts";

export function renderWideShader(shader: RowShader): string {
  const { inputs, outputs, skipped, body, epilogue } = shader;
  const registers = inputs.map((input, i) => declareRegisters(`loaded${i}`, input));
  const loads = inputs.map(loadQuad), lines = [...inputs.map(readRow), ...body];
  const stores: string[] = [];
  outputs.forEach((output, i) => {
    registers.push(declareRegisters(`stored${i}`, output));
    lines.push(writeRow(`stored${i}`, output, output.value));
    for (const [register, index] of registersOf(`stored${i}`, output)) {
      const cell = `output${i}[${index}]`;
      loads.push(`${register} = ${output.update ? cell : `${quadType(output)}(${skipped})`};`);
      stores.push(`${cell} = ${register};`);
    }
  });
  const bindings = outputs.map((output, i) => [`output${i}`, quadType(output), "write"] as const);
  const rows = [0, 1, 2, 3].map((k) => `each_row(group_row + 4u * lane + ${k}u, ${k}u);`);
  const work = ["let quad = start / 4u + lane;", ...loads, ...rows, ...stores];
  return `${renderHead(shader, quadType, bindings)}
${registers.join("\n")}

fn each_row(row: u32, k: u32) {
  if (row - params[0].z >= params[0].w) { return; }
  ${lines.join("\n  ")}
}

${renderMain(4, work.join("\n    "), epilogue)}`;
}
