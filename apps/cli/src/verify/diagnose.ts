import { createHmac } from 'node:crypto';
import { readSignature, type Signature, type Signing, VerificationError } from '@aviso/verify';
import { bodyGuesses, type Finding, keyGuesses, looksReserialised } from './mistakes';

export interface Evidence {
  readonly signing: Signing;
  readonly secret: string;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
  readonly nowMs: number;
  readonly toleranceSeconds: number;
  /** The signature that the receiver's own code arrived at. */
  readonly computed?: Buffer;
}

/** Why a receiver would refuse this request. Nothing, if it verifies. */
export function diagnose(evidence: Evidence): Finding[] {
  let signature: Signature;
  try {
    signature = readSignature(evidence.headers, evidence.signing);
  } catch (error) {
    if (!(error instanceof VerificationError)) throw error;
    return [
      { cause: error.code === 'missing_header' ? error.code : 'malformed_header', message: error.message },
    ];
  }
  const ofRequest = mistakesBehind(signature, evidence) ?? [likeliest(evidence.body)];
  const ofCode = ofRequest.length === 0 ? mistakesOfCode(signature, evidence) : [];
  return [...ofRequest, ...ofCode, ...clockFindings(signature, evidence)];
}

/** Tries each body with each key. A match proves its mistakes. */
function mistakesBehind(
  { preamble, digests }: Signature,
  { body, secret, signing }: Evidence,
): Finding[] | undefined {
  const bodies = bodyGuesses(body);
  for (const key of keyGuesses(secret, signing)) {
    for (const { bytes, finding } of bodies) {
      const digest = createHmac('sha256', key.bytes).update(preamble).update(bytes).digest();
      if (digests.some((claimed) => digest.equals(claimed))) return [finding ?? [], key.finding ?? []].flat();
    }
  }
  return undefined;
}

function mistakesOfCode(signature: Signature, evidence: Evidence): Finding[] {
  if (!evidence.computed) return [];
  const findings = mistakesBehind({ ...signature, digests: [evidence.computed] }, evidence) ?? [
    {
      cause: 'wrong_secret',
      message: `It has another secret or body, or does not sign "${signature.preamble}" and then the body.`,
    },
  ];
  return findings.map(({ cause, message }) => ({
    cause,
    message: `The signature sent is right, and your code's is not. ${message}`,
  }));
}

function likeliest(body: Buffer): Finding {
  if (looksReserialised(body)) {
    return {
      cause: 'body_reserialised',
      message:
        'The body has spacing that Aviso never writes, so it was parsed and written again. Verify the raw bytes.',
    };
  }
  return {
    cause: 'wrong_secret',
    message:
      "Most likely the secret is another: another endpoint's or environment's, that of `aviso listen`, or one from before a roll. " +
      'Otherwise the body changed, as when a JSON parser turns 168.00 into 168.',
  };
}

function clockFindings({ signedAtSeconds }: Signature, { nowMs, toleranceSeconds }: Evidence): Finding[] {
  const ageSeconds = Math.floor(nowMs / 1000) - signedAtSeconds;
  if (Math.abs(ageSeconds) <= toleranceSeconds) return [];
  const when = ageSeconds > 0 ? `${ageSeconds} seconds ago` : `${-ageSeconds} seconds in the future`;
  const message = `It was signed ${when}, and ${toleranceSeconds} are allowed. Check the clock and its time zone. For a request saved earlier, use --ignore-time.`;
  return [{ cause: 'clock', message }];
}
