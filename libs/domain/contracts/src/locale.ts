import type { Rule } from './rules';

/** The usual spelling of English or Spanish with an optional region: `es-SV` for `ES_sv`. Anything else gives undefined. */
export function localeNamed(name: unknown): string | undefined {
  if (typeof name !== 'string') return undefined;
  const [, language, region] = /^(en|es)(?:[-_]([a-z]{2}|\d{3}))?$/.exec(name.trim().toLowerCase()) ?? [];
  return region ? `${language}-${region.toUpperCase()}` : language;
}

export const localeRule: Rule = (name) =>
  localeNamed(name) ? undefined : 'must be en or es, alone or with a region as in es-SV';
