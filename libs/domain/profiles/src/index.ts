export { BUILT_IN_PROFILES } from './built-in';
export { parseProfiles } from './defining/parse-profiles';
export { type Chat, CHATS, type Json, type ProfileDefinition } from './definition';
export type { RequestFacts, ProfileEvent } from './placeholders';
export { Profile, type RenderedRequest } from './profile';
export { Profiles } from './profiles';
export { nextWaitMs, retryScheduleFault, waitsMsOf } from './schedule';
export * from './signing';
export { templateFault } from './templating/template-fault';
