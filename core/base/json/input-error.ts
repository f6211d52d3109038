export interface Place {
  readonly line: number;
  readonly column: number;
}

/** Input that cannot be read or parsed. It becomes a decision, and never leaves the library as an exception. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly #problem: string;
  readonly #advice: string | undefined;
  readonly #place: Place | undefined;

  constructor(problem: string, advice?: string, place?: Place) {
    super(sentence(problem, advice, place));
    this.#problem = problem;
    this.#advice = advice;
    this.#place = place;
  }

  /** The same error, for input that is one line of a longer file. */
  onLine(line: number): InputError {
    if (this.#place === undefined) return new InputError(`${this.#problem} on line ${line}`, this.#advice);
    return new InputError(this.#problem, this.#advice, { line, column: this.#place.column });
  }
}

function sentence(problem: string, advice?: string, place?: Place): string {
  return `${problem}${place ? ` at line ${place.line}, column ${place.column}` : ""}${advice ? `; ${advice}` : ""}`;
}
