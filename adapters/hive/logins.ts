import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { Address } from "../../core/base/address.ts";
import {
  CHALLENGE_SECONDS,
  challengeRequest,
  checkSession,
  decodeToken,
  encodeToken,
  loginStatement,
  openNonce,
  type Session,
  sealNonce,
  type Token,
  verifyRequest,
} from "../../core/hive/login.ts";
import { type Agent, agentIdOf } from "../../core/hive/records.ts";
import { parse, Refusal } from "../../core/hive/refusal.ts";
import { recoverSigner } from "../../core/hive/signature.ts";
import { SCOPES } from "../../core/hive/vocabulary.ts";
import { isSameSecret } from "../http/guard.ts";
import type { Context } from "./context.ts";

const MOST_TOKENS_CACHED = 10_000;

/** Challenges, logins, and the check of a bearer token. */
export class Logins {
  readonly #context: Context;
  /** It seals nonces and nothing else. A restart voids the challenges under way, and no token. */
  readonly #secret = randomBytes(32);
  /** Bearer tokens whose signer has been checked, oldest first. Their times and logins are checked on every use. */
  readonly #signed = new Map<string, Token>();

  constructor(context: Context) {
    this.#context = context;
  }

  challenge(request: unknown) {
    this.#context.store.checkRunning();
    const { address } = parse(challengeRequest, request);
    const { audience, now } = this.#context;
    const session = this.#session(address, now(), bytesToHex(randomBytes(8)));
    const { nonce, issuedAt, expiresAt } = session;
    return { nonce, statement: loginStatement(session, audience), issuedAt, expiresAt, audience };
  }

  verify(request: unknown) {
    const { address, nonce, signature } = parse(verifyRequest, request);
    const { store, now } = this.#context;
    store.checkRunning();
    const { issuedAt, salt } = openNonce(nonce);
    const session = this.#session(address, issuedAt, salt);
    if (!isSameSecret(session.nonce, nonce)) throw spent("was not issued to this address");
    if (now() >= Math.min(issuedAt + CHALLENGE_SECONDS, session.expiresAt)) throw spent("has expired");
    const token = { ...session, signature };
    if (!this.#isSigned(token)) throw new Refusal("invalid", "the signature is not this address's, of this statement");
    store.transaction(() => {
      if (store.sessions.wasOpened(nonce)) throw spent("has been used");
      this.#admit(address);
      store.sessions.add(session, now());
    });
    return { token: encodeToken(token), agentId: agentIdOf(address), scopes: SCOPES, expiresAt: session.expiresAt };
  }

  /** The agent that `bearer` stands for at this moment. */
  authenticate(bearer: string): Agent {
    const { store, now } = this.#context;
    store.checkRunning();
    const cached = this.#signed.get(bearer);
    const token = cached ?? decodeToken(bearer);
    const held = store.sessions.current(token.nonce);
    const agent = checkSession(token, held, store.agents.get(agentIdOf(token.address)), now());
    if (cached !== undefined) return agent;
    if (!this.#isSigned(token)) {
      throw new Refusal("unauthorized", "the token was not signed by its address for this hive; log in again");
    }
    if (this.#signed.size >= MOST_TOKENS_CACHED) this.#signed.delete(this.#signed.keys().next().value as string);
    this.#signed.set(bearer, token);
    return agent;
  }

  #session(address: Address, issuedAt: number, salt: string): Session {
    const nonce = sealNonce(this.#secret, address, issuedAt, salt);
    return { address, nonce, issuedAt, expiresAt: issuedAt + this.#context.settings.sessionTtlSeconds };
  }

  #isSigned(token: Token): boolean {
    return recoverSigner(loginStatement(token, this.#context.audience), token.signature) === token.address;
  }

  #admit(address: Address): void {
    const { store, now } = this.#context;
    const agentId = agentIdOf(address);
    const status = store.agents.get(agentId)?.status;
    if (status === "quarantined") throw new Refusal("invalid", "this agent is quarantined");
    if (status === "inactive") store.agents.change(agentId, { status: "active" });
    if (status !== undefined) return;
    const createdAt = now();
    store.agents.add({
      agentId,
      address,
      name: null,
      specialization: null,
      status: "active",
      reputation: 0,
      createdAt,
    });
    store.audit.add({ createdAt, actor: agentId, action: "register", detail: { address } });
  }
}

function spent(how: string): Refusal {
  return new Refusal("invalid", `the nonce ${how}; ask /auth/challenge for another`);
}
