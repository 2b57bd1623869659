/** The roles of a provider's staff. Each may do all that the one before it may. */
export const STAFF_ROLES = ['viewer', 'support', 'admin'] as const;
export type StaffRole = (typeof STAFF_ROLES)[number];
