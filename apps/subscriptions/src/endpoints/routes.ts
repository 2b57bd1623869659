import { type Permission, Requires } from '@aviso/access';
import { Answers, Refuses } from '@aviso/rest';
import { applyDecorators, type Type } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import { ChangePage } from './changes';
import {
  CreatedEndpoint,
  EndpointPage,
  EndpointView,
  SavedEndpoint,
  SecretView,
  TestEventView,
} from './responses';

/** The permission that each operation on endpoints needs, in the native routes, in every dialect and in gRPC. */
export const NEEDS = {
  create: 'webhooks:write',
  list: 'webhooks:read',
  get: 'webhooks:read',
  // An edit of more than the status also needs `webhooks:write`, which is demanded once the request has been read.
  edit: 'webhooks:operate',
  delete: 'webhooks:write',
  rollSecret: 'webhooks:write',
  revealSecret: 'webhooks:write',
  test: 'webhooks:operate',
  changes: 'webhooks:read',
} as const satisfies Record<string, Permission>;

/**
 * Each operation's permission, status, summary and refusals, as one decorator. A controller adds only its own words:
 * the path, and the shapes of the request and of the answer where they differ from the native ones.
 */
export const EndpointRoute = {
  create: (answer: Type = CreatedEndpoint, ...moreRefusals: string[]) =>
    applyDecorators(
      Refuses('too_many_endpoints', ...moreRefusals),
      Answers(201, 'Create an endpoint', answer),
      Requires(NEEDS.create),
    ),
  list: (answer: Type | [Type] = EndpointPage) =>
    applyDecorators(Answers(200, 'List the endpoints', answer), Requires(NEEDS.list)),
  get: () => applyDecorators(Answers(200, 'Read an endpoint', EndpointView), Requires(NEEDS.get)),
  edit: () => applyDecorators(Answers(200, 'Change an endpoint', SavedEndpoint), Requires(NEEDS.edit)),
  delete: () =>
    applyDecorators(
      Answers(204, 'Delete an endpoint, and fail what is pending for it'),
      Requires(NEEDS.delete),
    ),
  rollSecret: (request: Type) =>
    applyDecorators(
      Answers(200, 'Replace the secret', SecretView),
      ApiBody({ type: request, required: false }),
      Requires(NEEDS.rollSecret),
    ),
  revealSecret: () =>
    applyDecorators(
      Refuses('secret_not_revealable'),
      Answers(200, 'Reveal the secret, where the profile allows it', SecretView),
      Requires(NEEDS.revealSecret),
    ),
  test: () =>
    applyDecorators(
      Refuses('endpoint_disabled'),
      Answers(202, 'Send a test event', TestEventView),
      Requires(NEEDS.test),
    ),
  changes: () => applyDecorators(Answers(200, 'List who changed what', ChangePage), Requires(NEEDS.changes)),
} satisfies Record<keyof typeof NEEDS, (...shapes: never[]) => MethodDecorator>;
