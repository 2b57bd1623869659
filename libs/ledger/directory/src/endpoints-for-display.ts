/**
 * The view of endpoints for answers that people read. Its columns are `id`, `tenant_id`, `environment`, `url` (without
 * its query), `enabled` and `epoch`.
 */
export const ENDPOINTS_FOR_DISPLAY = 'subscriptions.published_addresses';

/**
 * The view of endpoints for lists that span tenants. Its columns are `id`, `name`, `tenant_id`, `tenant_name`,
 * `environment`, `url` (without its query), `disabled_reason` and `epoch`.
 */
export const NAMED_ENDPOINTS = 'subscriptions.published_names';

/**
 * The view of endpoints for mail. Its columns are `id`, `tenant_id`, `environment`, `description`, `url` (without its query,
 * or a chat's path), `disabled_reason`, `epoch`, and `expiries`, which gives the expiry of each certificate by its option.
 */
export const ENDPOINTS_FOR_MAIL = 'subscriptions.published_for_mail';
