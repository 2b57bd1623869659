import type { DigestEntry } from '@aviso/ledger-history';
import type { Voice } from './voice';

/** The one thing to know of an endpoint, from the gravest to the least. */
export const HEADLINES = [
  'disabled',
  'failing',
  'unsteady',
  'expired',
  'untried',
  'recovered',
  'given_up',
  'expiring',
  'enabled',
] as const;
export type Headline = (typeof HEADLINES)[number];

type Forms = readonly [one: string, several: string];

/** Each follows "1 endpoint" or "3 endpoints". */
const PREDICATES: Record<Headline, readonly [english: Forms, spanish: Forms]> = {
  disabled: [
    ['is disabled', 'are disabled'],
    ['está desactivado', 'están desactivados'],
  ],
  failing: [
    ['is failing', 'are failing'],
    ['está fallando', 'están fallando'],
  ],
  unsteady: [
    ['fails on and off', 'fail on and off'],
    ['falla de forma intermitente', 'fallan de forma intermitente'],
  ],
  expired: [
    ['has an expired certificate', 'have an expired certificate'],
    ['tiene un certificado vencido', 'tienen un certificado vencido'],
  ],
  untried: [
    ['was failing and has been changed', 'were failing and have been changed'],
    ['fallaba y se modificó', 'fallaban y se modificaron'],
  ],
  recovered: [
    ['has recovered', 'have recovered'],
    ['se recuperó', 'se recuperaron'],
  ],
  given_up: [
    ['has missed events', 'have missed events'],
    ['tiene eventos perdidos', 'tienen eventos perdidos'],
  ],
  expiring: [
    ['has a certificate about to expire', 'have a certificate about to expire'],
    ['tiene un certificado por vencer', 'tienen un certificado por vencer'],
  ],
  enabled: [
    ['is enabled again', 'are enabled again'],
    ['vuelve a estar activo', 'vuelven a estar activos'],
  ],
};

/** The endpoint's present condition decides. News that it has recovered counts only while that is still so. */
export function headlineOf({ condition, news, expiring }: DigestEntry): Headline {
  const hadOutage = Boolean(news.failing || news.recovered);
  if (condition === 'disabled' || condition === 'failing') return condition;
  if (condition === 'unsteady' && hadOutage) return condition;
  if (expiring.some(({ isOver }) => isOver)) return 'expired';
  if (condition === 'untried') return condition;
  if (hadOutage) return 'recovered';
  if (news.given_up) return 'given_up';
  return expiring.length > 0 ? 'expiring' : 'enabled';
}

export function predicateOf(voice: Voice, headline: Headline, count = 1): string {
  const [english, spanish] = PREDICATES[headline];
  const form = count === 1 ? 0 : 1;
  return voice.say(english[form], spanish[form]);
}

/** One phrase for each headline that some of the endpoints have, such as "3 endpoints are failing", gravest first. */
export function summarize(voice: Voice, entries: readonly DigestEntry[]): string[] {
  const headlines = entries.map(headlineOf);
  return HEADLINES.flatMap((headline) => {
    const count = headlines.filter((each) => each === headline).length;
    if (count === 0) return [];
    return `${voice.number(count)} ${count === 1 ? 'endpoint' : 'endpoints'} ${predicateOf(voice, headline, count)}`;
  });
}
