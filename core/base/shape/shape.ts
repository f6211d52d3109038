// Typed reading of JSON, with errors that name the field and a JSON Schema from the same definition. A schema library
// would not serve: numbers must be read as written, a repeated key must be seen, and a policy must load with no package.
import { describeJson, type Json } from "../json/tree.ts";
import { printable } from "../printable.ts";

export type JsonSchema = Readonly<Record<string, unknown>>;

export interface Fault {
  /** A dotted path; empty for the whole value. */
  readonly field: string;
  /** Continues a sentence that starts with the field: "is missing". */
  readonly problem: string;
  readonly observed: string | null;
  /** What would be right: "true or false". */
  readonly expected: string | null;
}

export interface Shape<T> {
  readonly schema: JsonSchema;
  readonly expected: string;
  /** Set if an object may lack this key; gives the value then. */
  readonly whenAbsent?: () => T;
  /** If it adds a fault, what it returns must not be used. */
  read(value: Json, field: string, faults: Fault[]): T;
}

export type Read<S> = S extends Shape<infer T> ? T : never;

const MAX_FAULTS = 20;

export function addFault(faults: Fault[], fault: Fault): void {
  if (faults.length < MAX_FAULTS) faults.push(fault);
}

export function mismatch(value: Json, field: string, expected: string): Fault {
  const observed = printable(describeJson(value), 80);
  return { field, problem: `must be ${expected}, not ${observed}`, observed, expected };
}

export function faultMessage({ field, problem }: Fault, whole = "the input"): string {
  return `${field === "" ? whole : field} ${problem}`;
}

export function pathOf(parent: string, key: string): string {
  return parent === "" ? key : `${parent}.${key}`;
}

/** A shape for one value. `convert` returns undefined for what it does not accept. */
export function scalar<T>(expected: string, schema: JsonSchema, convert: (value: Json) => T | undefined): Shape<T> {
  return {
    schema,
    expected,
    read(value, field, faults) {
      const converted = convert(value);
      if (converted === undefined) addFault(faults, mismatch(value, field, expected));
      return converted as T;
    },
  };
}

export function described<S extends Shape<unknown>>(description: string, shape: S): S {
  return { ...shape, schema: { description, ...shape.schema } };
}

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return { ...shape, whenAbsent: () => undefined };
}

export function withDefault<T>(value: NoInfer<T>, shape: Shape<T>): Shape<T> {
  return { ...shape, schema: { ...shape.schema, default: value }, whenAbsent: () => value };
}

export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  const expected = `${shape.expected}, or null`;
  return {
    schema: { anyOf: [shape.schema, { type: "null" }] },
    expected,
    read: (value, field, faults) => (value === null ? null : shape.read(value, field, faults)),
  };
}

/** Adds a rule about a value that has been read well. `faultOf` names the field relative to the value. */
export function refined<S extends Shape<unknown>>(
  shape: S,
  faultOf: (value: Read<S>) => Pick<Fault, "field" | "problem"> | undefined,
): S {
  const read: Shape<unknown>["read"] = (json, field, faults) => {
    const own: Fault[] = [];
    const value = shape.read(json, field, own);
    const fault = own.length === 0 ? faultOf(value as Read<S>) : undefined;
    if (fault)
      own.push({
        field: fault.field === "" ? field : pathOf(field, fault.field),
        problem: fault.problem,
        observed: null,
        expected: null,
      });
    for (const each of own) addFault(faults, each);
    return value;
  };
  return { ...shape, read };
}
