/**
 * The tenants that have settings: `id`, `retention_days`, `archive_years` and `legal_hold`. For statements that join
 * them to their own rows.
 */
export const TENANTS = 'subscriptions.published_tenants';

/** The tenants that have somebody to mail: `id`, `name`, `contacts`, `locale` and `time_zone`. */
export const TENANTS_WITH_CONTACTS = 'subscriptions.published_contacts';

/** A row for each tenant's settings, key and endpoint: the tenant's `id`, and in that of its settings its `name`. */
export const TENANT_NAMES = 'subscriptions.published_tenant_names';
