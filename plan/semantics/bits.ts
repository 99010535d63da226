import type { IntegerType } from "../../columns/types.ts";
import type { BitOp } from "../operators.ts";
import { fitInteger } from "./cast.ts";
import type { Rule } from "./rule.ts";

/** `lastBit` is the width less one, which masks a shift count. */
function bitwise(apply: (a: bigint, b: bigint, lastBit: bigint) => bigint): Rule {
  return (call) => {
    const type = call.type as IntegerType;
    const width = type === "i32" || type === "u32" ? 32 : 64;
    const wrap = type === "u32" || type === "u64" ? BigInt.asUintN : BigInt.asIntN;
    const lastBit = BigInt(width - 1);
    return (a: number | bigint, b: number | bigint) =>
      fitInteger(wrap(width, apply(BigInt(a), BigInt(b), lastBit)), type);
  };
}

export const BIT_RULES: Record<BitOp, Rule> = {
  bitAnd: bitwise((a, b) => a & b),
  bitOr: bitwise((a, b) => a | b),
  bitXor: bitwise((a, b) => a ^ b),
  shiftLeft: bitwise((a, b, lastBit) => a << (b & lastBit)),
  shiftRight: bitwise((a, b, lastBit) => a >> (b & lastBit)),
};
