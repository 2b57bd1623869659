import type { Schemas } from '../api/client';

type Tenant = Schemas['TenantView'];

const asText = (text: string): unknown => text || null;
/** Text that is no number is sent as it is, so that the API's refusal names the field. */
const asNumber = (text: string): unknown => (/^\d+$/.test(text) ? Number(text) : asText(text));
const asLines = (text: string): unknown => text.split('\n').filter((line) => line.trim());

const READERS = {
  name: asText,
  contacts: asLines,
  locale: asText,
  time_zone: asText,
  partner_id: asText,
  retention_days: asNumber,
  archive_years: asNumber,
};
const TEXT_FIELDS = Object.keys(READERS) as (keyof typeof READERS)[];

/** A tenant's settings as its form holds them. */
export type TenantDraft = Record<keyof typeof READERS, string> & { legal_hold: boolean };

export function draftOf(tenant: Tenant): TenantDraft {
  const texts = TEXT_FIELDS.map((field) => [field, [tenant[field] ?? ''].flat().join('\n')]);
  return { ...Object.fromEntries(texts), legal_hold: tenant.legal_hold };
}

/** The body of a PATCH with the fields that the draft has changed. */
export function changesOf(tenant: Tenant, draft: TenantDraft): Record<string, unknown> {
  const before = draftOf(tenant);
  const changed = TEXT_FIELDS.filter((field) => draft[field].trim() !== before[field].trim());
  return {
    ...Object.fromEntries(changed.map((field) => [field, READERS[field](draft[field].trim())])),
    ...(draft.legal_hold !== tenant.legal_hold && { legal_hold: draft.legal_hold }),
  };
}

/** The panel does not know the installation's retention, so any change from it or to it may be a shortening. */
export function shortensHistory(tenant: Tenant, changes: Record<string, unknown>): boolean {
  const { retention_days: days, archive_years: years, legal_hold: hold } = changes;
  return (
    hold === false ||
    (days !== undefined && Number(days) < (tenant.retention_days ?? Infinity)) ||
    (years !== undefined && Number(years) < (tenant.archive_years ?? 0))
  );
}
