import { type Chat, Profile, type ProfileEvent, type RenderedRequest } from '@aviso/profiles';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../log/hashes';
import type { AttemptFacts } from './entry';

/** Where an attempt went and how its request was written, as they were at the time. It holds no secret. */
export interface AttemptContext {
  /** Without its query. A chat service's is also without its path. */
  readonly url: string;
  /** The whole definition of the endpoint's profile. */
  readonly profileJson: string;
  readonly templateJson: string | null;
  readonly chat: Chat | null;
}

/** What a request takes from its attempt. `sequence` is the delivery's place in its line, and is only in a header. */
export type SentFacts = Pick<AttemptFacts, 'number' | 'startedAtMs' | 'signature' | 'bodySha256'> & {
  readonly sequence?: number | null;
};

/** Compiling a profile costs far more than writing a request, and an installation has had only a few. */
const profiles = new LRUCache<string, Profile>({
  max: 100,
  memoMethod: (json) => new Profile(JSON.parse(json)),
});

/**
 * Writes an attempt's request again, since its bytes are not stored. It gives null unless the body has the hash that the
 * attempt recorded, so whatever it does give is exactly the body that was sent.
 */
export function requestSent(
  context: AttemptContext | null,
  event: ProfileEvent,
  attempt: SentFacts,
): RenderedRequest | null {
  if (!context || !attempt.bodySha256) return null;
  try {
    const request = writeAgain(profiles.memo(context.profileJson), context, event, attempt);
    return sha256(request.body).equals(attempt.bodySha256) ? request : null;
  } catch {
    // It was written once from these values, so one of them has been altered since.
    return null;
  }
}

/** What a profile and an endpoint's options give for a past attempt. Nothing shows that this is what was sent. */
export function writeAgain(
  profile: Profile,
  { templateJson, chat }: Pick<AttemptContext, 'templateJson' | 'chat'>,
  event: ProfileEvent,
  { number, startedAtMs, signature, sequence }: SentFacts,
): RenderedRequest {
  const template = templateJson && JSON.parse(templateJson);
  return profile.render(
    { event, attemptNumber: number, sentAtMs: startedAtMs, sequence, secrets: [], template, chat },
    signature,
  );
}
