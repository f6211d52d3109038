// The kinds of value that policy sections are made of.
import { list } from "../base/shape/containers.ts";
import { choice, number } from "../base/shape/scalars.ts";
import { described, type Shape, withDefault } from "../base/shape/shape.ts";

export const BPS = number({ minimum: 0, maximum: 10_000 });
export const PERCENT = number({ minimum: 0, maximum: 100 });
export const USD = number({ minimum: 0 });
export const SECONDS = number({ minimum: 0, maximum: 1e9 });

/** A setting with its default and its meaning. */
export function setting<T>(value: NoInfer<T>, shape: Shape<T>, description: string): Shape<T> {
  return described(description, withDefault(value, shape));
}

export function requireFields<const T extends string>(...optionalInputs: T[]): Shape<readonly T[]> {
  return setting(
    [],
    list(choice(optionalInputs), optionalInputs.length),
    "Optional inputs of this gate that must be given.",
  );
}
