/**
 * The tenants that have settings: `id`, `retention_days`, `archive_years` and `legal_hold`. For statements that join
 * them to their own rows.
 */
export const TENANTS = 'subscriptions.published_tenants';
