import { type Expr, operandsOf } from "../../plan/expr.ts";

/**
 * Calls `compute` on `root` and each node under it that is not `done`, operands first. It does not
 * recurse, as the deepest expression allowed would overflow the stack.
 */
export function bottomUp(
  root: Expr,
  done: (node: Expr) => boolean,
  compute: (node: Expr) => void,
  needs: (node: Expr) => readonly Expr[] = operandsOf,
): void {
  const stack = done(root) ? [] : [{ node: root, operands: needs(root), next: 0 }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1], node = top.operands[top.next++];
    if (node === undefined) compute(stack.pop()!.node);
    else if (!done(node)) stack.push({ node, operands: needs(node), next: 0 });
  }
}
