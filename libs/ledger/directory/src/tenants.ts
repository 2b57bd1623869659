/**
 * The tenants that have settings: `id`, `retention_days`, `archive_years` and `legal_hold`. For statements that join
 * them to their own rows.
 */
export const TENANTS = 'subscriptions.published_tenants';

/** The tenants that have somebody to mail: `id`, `name`, `contacts`, `locale` and `time_zone`. */
export const TENANTS_WITH_CONTACTS = 'subscriptions.published_contacts';

/** Every tenant that has settings, a key or an endpoint: `id` and `name`. */
export const TENANT_NAMES = 'subscriptions.published_tenant_names';
