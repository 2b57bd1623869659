export { AvisoClient, type AvisoClientOptions, type AvisoResponse } from './client';
export {
  AvisoError,
  CutShortError,
  NoAnswerError,
  type ProblemCode,
  ProblemError,
  UnexpectedAnswerError,
} from './errors';
export * from './evidence-file';
export type { FeedEntry, FeedEntryPage, FeedOptions } from './feed';
export { JsonText, type Sendable } from './json-text';
export type {
  ItemOf,
  OperationName,
  OptionsOf,
  PagedOperationName,
  RequestOptions,
  ResultOf,
  Schemas,
} from './operations';
export { backOff, type BackOffOptions, type RetryPolicy } from './retries';
