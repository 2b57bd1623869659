import { ORIGIN_HEADER, VERSION } from '@aviso/contracts';
import type { ProfileDefinition, SignatureScheme } from './definition';
import { type RequestFacts, ATTEMPT_PLACEHOLDERS, eventPlaceholders } from './placeholders';
import { retryScheduleFault, waitsMsOf } from './schedule';
import { type Signer, SIGNERS } from './signing';
import { compileEnvelope, compileHeader } from './templates';
import { writeTemplate } from './templating/write-template';

export interface RenderedRequest {
  readonly headers: Record<string, string>;
  readonly body: Buffer;
  /** The value of the signature's header. */
  readonly signature: string;
}

type HeaderWriter = (attempt: RequestFacts, signature: string) => string;

const DEFAULT_HEADERS = { 'Content-Type': 'application/json', 'User-Agent': `Aviso/${VERSION}` };

/** A definition, compiled once so that an attempt only fills in the blanks and signs. */
export class Profile {
  readonly name: string;
  /** The definition with the default headers written out, so that it gives the same request in a later release. */
  readonly json: string;
  readonly retrySchedule: readonly string[];
  readonly retryWaitsMs: readonly number[];
  readonly disablesWhenGone: boolean;
  readonly disablesWhenFailing: boolean;
  readonly revealsSecret: boolean;
  readonly allowsOverlap: boolean;
  readonly signatureScheme: SignatureScheme;

  private readonly signer: Signer;
  private readonly writeBody: (attempt: RequestFacts) => Buffer;
  /** By lower-case name, so that a definition's header replaces a default however it is spelt. */
  private readonly headers = new Map<string, { name: string; write: HeaderWriter }>();

  constructor(definition: ProfileDefinition) {
    const scheduleFault = retryScheduleFault(definition.retry_schedule);
    if (scheduleFault) throw new Error(`retry_schedule ${scheduleFault}`);

    const headers = { ...DEFAULT_HEADERS, ...definition.headers };
    this.name = definition.name;
    this.json = JSON.stringify({ ...definition, headers });
    this.retrySchedule = definition.retry_schedule;
    this.retryWaitsMs = waitsMsOf(definition.retry_schedule);
    this.disablesWhenGone = definition.when_gone === 'disable';
    this.disablesWhenFailing = definition.when_failing === 'disable';
    this.revealsSecret = definition.secret === 'revealable';
    this.signatureScheme = definition.signature.scheme;
    this.signer = SIGNERS[definition.signature.scheme];
    this.allowsOverlap = this.signer.allowsOverlap;

    const placeholders = eventPlaceholders(definition);
    const writeEnvelope = compileEnvelope(definition.envelope, placeholders);
    this.writeBody = (attempt) =>
      attempt.template || attempt.chat ? writeTemplate(attempt, placeholders) : writeEnvelope(attempt);
    for (const [name, template] of Object.entries(headers)) {
      this.addHeader(name, compileHeader(template, { ...placeholders, ...ATTEMPT_PLACEHOLDERS }));
    }
    this.addHeader(definition.signature.header, (_attempt, signature) => signature);
  }

  /** Why this profile's receivers could not verify with `secret`, worded to follow a field's name. */
  secretFault(secret: string): string | undefined {
    return this.signer.secretFault(secret);
  }

  get headerNames(): string[] {
    return [...this.headers.values()].map(({ name }) => name);
  }

  setsHeader(name: string): boolean {
    return this.headers.has(name.toLowerCase());
  }

  /** Given the signature that a past attempt had, it writes that request again. */
  render(attempt: RequestFacts, signed?: string): RenderedRequest {
    const body = this.writeBody(attempt);
    const signature = signed ?? this.signer.sign(attempt, body);
    const headers: Record<string, string> = {};
    for (const { name, write } of this.headers.values()) headers[name] = write(attempt, signature);
    if (attempt.sequence) headers['Aviso-Sequence'] = String(attempt.sequence);
    if (attempt.event.originTenantId) headers[ORIGIN_HEADER] = attempt.event.originTenantId;
    return { headers, body, signature };
  }

  private addHeader(name: string, write: HeaderWriter): void {
    this.headers.set(name.toLowerCase(), { name, write });
  }
}
