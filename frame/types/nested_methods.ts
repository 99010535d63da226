import type { Expr } from "../expr.ts";
import type { AnyOperand, Chosen, Result, Typed } from "./operands.ts";
import type { AnyRow, IfAny, IfOpen, MemberOf, Missing, TagOf } from "./values.ts";

type Arm<T> = (value: Expr<T>) => AnyOperand;
type EveryArm<Union> = { readonly [Tag in TagOf<Union>]: Arm<MemberOf<Union, Tag>> };

/** An arm for every tag, or for some and `_` for the rest. */
type Arms<Union> = IfOpen<
  Union,
  { readonly [tag: string]: Arm<AnyRow> },
  | EveryArm<Union> & { readonly _?: Arm<Union> }
  | Partial<EveryArm<Union>> & { readonly _: Arm<Union> }
>;

type NoOtherArm<Union, Given> = {
  readonly [Tag in Exclude<keyof Given, TagOf<Union> | "_"> & string]: `there is no tag "${Tag}"`;
};

type Returned<Fn> = Fn extends (value: never) => infer Value ? Value : never;

/** The parts of unions and structs. */
export interface NestedMethods {
  /** The tag of a union's member, as text. */
  tag<A extends object | null>(this: Typed<A>): Expr<Result<TagOf<NonNullable<A>>, A>>;
  /** Whether a union holds the member `tag`. */
  is<A extends object | null>(
    this: Typed<A>,
    tag: TagOf<NonNullable<A>>,
  ): Expr<Result<boolean, A>>;
  /** The member `tag`, or missing where the union holds another. */
  as<A extends object | null, Tag extends TagOf<NonNullable<A>>>(
    this: Typed<A>,
    tag: Tag,
  ): Expr<MemberOf<NonNullable<A>, Tag> | null>;
  /** The value of the arm for the member that a union holds. `_` stands for all not named. */
  match<A extends object | null, Given extends Arms<NonNullable<A>>>(
    this: Typed<A>,
    arms: Given & NoOtherArm<NonNullable<A>, Given>,
  ): Expr<IfAny<A, AnyRow, Chosen<Returned<Given[keyof Given]>> | Missing<A>>>;
  /** A field of a struct. */
  field<A extends object | null, Name extends keyof NonNullable<A> & string>(
    this: Typed<A>,
    name: Name,
  ): Expr<Result<NonNullable<A>[Name], A>>;
}
