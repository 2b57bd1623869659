import { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import { Settings, type StaffSignInSettings } from '@aviso/settings';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import type { Challenge, StaffIssuer } from './issuer';
import { readLogoutToken } from './logout-token';
import { personOf } from './person';
import { staleSignIn } from './refusals';
import type { BegunSignIn, FinishedSignIn, FinishSignIn } from './shapes';
import { StaffSessions } from './staff-sessions';

/** The page of the panel to which the issuer sends the browser back. */
const RETURN_PAGE = '/panel/signed-in';
const TICKET_MS = 15 * 60_000;

interface Ticket {
  readonly challenge: Challenge;
  readonly untilMs: number;
}

/**
 * Signs staff in by OpenID Connect's authorization code flow. What a sign-in must remember is sealed in a ticket that
 * the browser's tab keeps, so any replica can finish it, and nothing is stored for somebody who is not yet known. A
 * code is of no use without the ticket of the tab that asked for it.
 */
@Injectable()
export class StaffSignIn {
  private issuer: Promise<StaffIssuer> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly sessions: StaffSessions,
    private readonly clock: Clock,
  ) {}

  async begin(origin: string, isFresh: boolean): Promise<BegunSignIn> {
    const redirectUri = (this.settings.panel.publicUrl ?? origin) + RETURN_PAGE;
    const { url, challenge } = await (await this.loadIssuer()).challenge(redirectUri, isFresh);
    const ticket: Ticket = { challenge, untilMs: this.clock.nowMs() + TICKET_MS };
    return { url, ticket: this.vault.seal(JSON.stringify(ticket)) };
  }

  async finish({ ticket, query }: FinishSignIn): Promise<FinishedSignIn> {
    const claims = await (await this.loadIssuer()).claimsOf(this.challengeIn(ticket ?? ''), query);
    return { token: await this.sessions.start(personOf(claims, this.own), this.own.sessionMs) };
  }

  /** Ends the sessions of somebody who has signed out at the issuer, or whom it has signed out. */
  async followLogout(form: Buffer): Promise<void> {
    const token = new URLSearchParams(form.toString()).get('logout_token') ?? '';
    const signer = await (await this.loadIssuer()).signer();
    await this.sessions.endForIssuer(await readLogoutToken(token, signer, this.own.clientId));
  }

  private get own(): StaffSignInSettings {
    if (!this.settings.staffSignIn) throw Refusal.notFound('route');
    return this.settings.staffSignIn;
  }

  /** The library is loaded at the first sign-in, so that no start-up waits for it. */
  private loadIssuer(): Promise<StaffIssuer> {
    const { own } = this;
    return (this.issuer ??= import('./issuer.js').then(({ StaffIssuer }) => new StaffIssuer(own)));
  }

  private challengeIn(sealed: string): Challenge {
    try {
      const { challenge, untilMs } = JSON.parse(this.vault.open(sealed)) as Ticket;
      if (this.clock.nowMs() < untilMs) return challenge;
    } catch {
      // A ticket that does not open is missing or was altered, and is refused like one that has run out.
    }
    throw staleSignIn();
  }
}
