import { isIPv6, type Socket } from 'node:net';
import type { ScreenedLookup } from '../guard/address-guard';
import type { Deadline } from './deadline';
import { Failure, failureOf, lookupFailure, timeoutFailure, UnansweredLookup } from './failures';
import { UntrustedServer } from './handshake';
import type { Opening, Route } from './route';

const HEAD_START_MS = 250;
const OTHER_FAMILY_MS = 50;
/** A handshake costs both sides CPU, so a second one is started only when the first seems to be stuck. */
const HANDSHAKE_HEAD_START_MS = 2000;
/** Whoever controls a DNS record must not be able to make one attempt open hundreds of sockets. */
const MAX_ADDRESSES_PER_LOOKUP = 8;

export interface Dialled {
  readonly socket: Socket;
  /** The peer's, also when the socket leads to a proxy. */
  readonly address: string;
}

/** It is told each address that an attempt turns to. The last one is the attempt's, whether it answers or not. */
export type OnAddress = (address: string) => void;

interface Course {
  readonly host: string;
  readonly port: number;
  readonly lookups: readonly Promise<ScreenedLookup>[];
  readonly deadline: Deadline;
  readonly route: Route;
  readonly onAddress: OnAddress | undefined;
  /** Addresses to try after the others, in this order. */
  readonly demoted: readonly string[];
  /** The TLS handshake, if there is to be one. An address has not won until it is through. */
  readonly secure: ((socket: Socket) => Promise<Socket>) | undefined;
}

/**
 * Happy eyeballs (RFC 8305) over the addresses that the guard allowed. Node's own needs both families' answers
 * before it starts, and abandons an address when it tries the next, which fails a receiver that is merely far.
 */
export class AddressRace {
  /** The forbidden addresses that were left out. */
  readonly skipped: string[] = [];
  readonly winner: Promise<Dialled>;

  private readonly waiting: string[] = [];
  private readonly connecting = new Set<Opening>();
  private readonly shakingHands = new Set<Opening>();
  private readonly failures: Failure[] = [];
  private readonly lookupCodes: string[] = [];
  private lookupsLeft: number;
  /** IPv4 and IPv6 addresses are tried alternately. This starts as true so that IPv4 goes first. */
  private lastWasIPv6 = true;
  private headStart: NodeJS.Timeout | undefined;
  private lastCall: NodeJS.Timeout | undefined;
  /** Unset once the race is over. */
  private outcome: { resolve(dialled: Dialled): void; reject(failure: Failure): void } | undefined;

  constructor(private readonly course: Course) {
    this.winner = new Promise((resolve, reject) => (this.outcome = { resolve, reject }));
    this.lookupsLeft = course.lookups.length;
    for (const lookup of course.lookups) void lookup.then((answer) => this.enter(answer));
    course.deadline.onExpiry(() => this.finish(this.whyTimeRanOut()));
  }

  private get handshakeHeadStartMs(): number {
    return Math.min(HANDSHAKE_HEAD_START_MS, this.course.deadline.timeoutMs / 3);
  }

  private enter({ allowed, forbidden, errorCode }: ScreenedLookup): void {
    if (!this.outcome) return;
    this.lookupsLeft -= 1;
    this.waiting.push(...allowed.slice(0, MAX_ADDRESSES_PER_LOOKUP));
    this.skipped.push(...forbidden.slice(0, MAX_ADDRESSES_PER_LOOKUP));
    if (errorCode !== undefined) this.lookupCodes.push(errorCode);
    if (this.headStart !== undefined) return;
    // The other family's answer, which is moments away, may have an address that has not failed.
    const hasOnlyDemoted =
      this.waiting.length > 0 && this.waiting.every((one) => this.course.demoted.includes(one));
    if (hasOnlyDemoted && this.lookupsLeft > 0) this.advanceAfter(OTHER_FAMILY_MS);
    else this.advance();
  }

  private advance(): void {
    clearTimeout(this.headStart);
    this.headStart = undefined;
    if (!this.outcome) return;

    const rankOf = (address: string): number =>
      2 * this.course.demoted.indexOf(address) + Number(isIPv6(address) === this.lastWasIPv6);
    const address = this.waiting.sort((one, other) => rankOf(one) - rankOf(other)).shift();
    if (address !== undefined) void this.run(address);
    else if (this.connecting.size === 0 && this.lookupsLeft === 0) this.finish(this.whyAllLost());
  }

  private advanceAfter(delayMs: number): void {
    clearTimeout(this.headStart);
    this.headStart = setTimeout(() => this.advance(), delayMs);
  }

  private async run(address: string): Promise<void> {
    const { route, port, secure, onAddress } = this.course;
    onAddress?.(address);
    const opening = route(address, port);
    this.connecting.add(opening);
    this.lastWasIPv6 = isIPv6(address);
    this.advanceAfter(HEAD_START_MS);
    try {
      await opening.opened;
      let { socket } = opening;
      if (secure && this.outcome) {
        this.shakingHands.add(opening);
        this.advanceAfter(this.handshakeHeadStartMs);
        socket = await secure(socket);
      }
      this.connecting.delete(opening);
      if (this.outcome) this.finish({ socket, address });
      else socket.destroy();
    } catch (error) {
      this.failures.push(failureOf(error));
      this.connecting.delete(opening);
      // An address that never answers must not use up the time in which this chain could be completed.
      if (error instanceof UntrustedServer && error.incompleteChain.length > 0) {
        this.lastCall ??= setTimeout(() => this.finish(error), this.handshakeHeadStartMs).unref();
      }
      this.advance();
    }
  }

  private whyTimeRanOut(): Failure {
    const { deadline, host } = this.course;
    if (this.connecting.size === 0) {
      return new UnansweredLookup(timeoutFailure(deadline, `waiting for DNS to resolve ${host}`).message);
    }
    if ([...this.connecting].some((opening) => this.shakingHands.has(opening))) {
      return timeoutFailure(deadline, 'during the TLS handshake');
    }
    if ([...this.connecting].some(({ waitsForProxy }) => !waitsForProxy)) {
      return timeoutFailure(deadline, 'while connecting');
    }
    return new Failure(timeoutFailure(deadline, 'connecting to the outbound proxy').message, true);
  }

  private whyAllLost(): Failure {
    const untrusted = this.failures.filter((failure) => failure instanceof UntrustedServer);
    const mendable = untrusted.find(({ incompleteChain }) => incompleteChain.length > 0) ?? untrusted[0];
    if (mendable) return mendable;
    if (this.failures.length > 0) {
      const isLocal = this.failures.some((failure) => failure.isLocal);
      return new Failure([...new Set(this.failures.map(({ message }) => message))].join('; '), isLocal);
    }
    if (this.skipped.length > 0) return new Failure(`${this.course.host} has no public address`);
    return lookupFailure(this.course.host, this.lookupCodes);
  }

  private finish(result: Dialled | Failure): void {
    clearTimeout(this.headStart);
    clearTimeout(this.lastCall);
    for (const loser of this.connecting) loser.socket.destroy();
    if (result instanceof Failure) this.outcome?.reject(result);
    else this.outcome?.resolve(result);
    this.outcome = undefined;
  }
}
