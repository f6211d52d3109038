import type { HOLDER_CLASSES, Power } from "../research/names.ts";

export interface ResearchPolicy {
  readonly waivers: readonly { readonly token_address: string; readonly power: Power }[];
  readonly holders: readonly {
    readonly address: string;
    readonly class: (typeof HOLDER_CLASSES)[number];
    readonly token_address?: string | null;
  }[];
}
