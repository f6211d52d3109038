type ByteOrder = "little" | "big";

/** No UTF-8 holds this byte, so the scanner reports the very place where the UTF-16 was broken. */
const BROKEN = 0xff;

/** The order that a UTF-16 byte-order mark at the start declares, or null if there is none. */
export function utf16Order(start: Uint8Array): ByteOrder | null {
  if (start[0] === 0xff && start[1] === 0xfe) return "little";
  return start[0] === 0xfe && start[1] === 0xff ? "big" : null;
}

/**
 * Turns UTF-16 into UTF-8, in pieces that may be cut anywhere. TextDecoder would either hide a broken character
 * as U+FFFD or give up on the whole stream, and one bad line must not cost a batch the others.
 */
export class Utf16Reader {
  readonly #order: ByteOrder;
  #heldByte = -1;
  #heldSurrogate = 0;

  constructor(order: ByteOrder) {
    this.#order = order;
  }

  toUtf8(piece: Uint8Array): Uint8Array {
    const utf8 = new Uint8Array(((piece.length + 1) >> 1) * 3 + 2);
    let length = 0;
    for (const byte of piece) {
      if (this.#heldByte < 0) {
        this.#heldByte = byte;
        continue;
      }
      const unit = this.#order === "little" ? (byte << 8) | this.#heldByte : (this.#heldByte << 8) | byte;
      const high = this.#heldSurrogate;
      const isLow = unit >> 10 === 0x37;
      this.#heldByte = -1;
      this.#heldSurrogate = unit >> 10 === 0x36 ? unit : 0;
      if (isLow !== (high !== 0)) utf8[length++] = BROKEN;
      if (isLow && high !== 0) length = putCodePoint(utf8, length, 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff));
      else if (!isLow && this.#heldSurrogate === 0) length = putCodePoint(utf8, length, unit);
    }
    return utf8.subarray(0, length);
  }

  /** What is left when the text ends: nothing, unless it ends inside a character. */
  end(): Uint8Array {
    return Uint8Array.from(this.#heldByte >= 0 || this.#heldSurrogate !== 0 ? [BROKEN] : []);
  }
}

function putCodePoint(utf8: Uint8Array, start: number, codePoint: number): number {
  const following = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  utf8[start] = following === 0 ? codePoint : (0xff80 >> following) | (codePoint >> (6 * following));
  for (let index = 1; index <= following; index++) {
    utf8[start + index] = 0x80 | ((codePoint >> (6 * (following - index))) & 0x3f);
  }
  return start + following + 1;
}
