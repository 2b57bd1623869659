import { ENVIRONMENTS, TENANT_ID } from '@aviso/contracts';
import { IGNORES_UNKNOWN_FIELDS } from '@aviso/rest';
import type { OpenAPIObject } from '@nestjs/swagger';
import { exampleOf } from './examples';
import type { Media, Operation, Parameter, SchemaObject } from './parts';
import { PROBLEM, problemsOf } from './problems';

const NEEDS: Record<string, string> = {
  public: 'no credential',
  admin: 'the admin key',
  tenant: "a tenant's credential, or the admin key",
};

const ACTING_HEADERS: Parameter[] = [
  { name: 'Aviso-Tenant', schema: { type: 'string', pattern: TENANT_ID.source } },
  { name: 'Aviso-Environment', schema: { type: 'string', enum: [...ENVIRONMENTS] } },
].map((header) => ({
  ...header,
  in: 'header',
  required: false,
  description: 'With the admin key: whom it acts for.',
}));

/** Adds what every route has but none should have to declare: security, errors and examples. */
export function complete(document: OpenAPIObject): OpenAPIObject {
  const schemas = document.components?.schemas as Record<string, SchemaObject>;
  schemas.Problem = PROBLEM;
  for (const property of Object.values(schemas).flatMap(({ properties = {} }) => Object.values(properties))) {
    // In OpenAPI 3.0, `nullable` does not widen a schema that is referred to, so that schema is copied in.
    if (property.nullable && property.allOf) {
      Object.assign(property, schemas[nameOf(property.allOf[0])]);
      delete property.allOf;
    }
    // Code generators take an object with no properties for an empty one.
    if (property.type === 'object' && !property.properties) property.additionalProperties ??= true;
    // In OpenAPI 3.0, `nullable` does not widen an `enum`.
    if (property.nullable && property.enum) property.enum = [...property.enum, null];
  }
  for (const path of Object.values(document.paths)) {
    for (const operation of Object.values(path) as Operation[]) completeOperation(operation, schemas);
  }
  return document;
}

function completeOperation(operation: Operation, schemas: Record<string, SchemaObject>): void {
  const permission = operation['x-permission'];
  const roles = operation['x-roles']?.map((role) => `\`${role}\``).join(', ');
  const forStaff = roles ? ` Roles that may: ${roles}.` : '';
  operation.description = `Needs ${NEEDS[permission] ?? `the scope \`${permission}\``}.${forStaff}`;
  operation.security = permission === 'public' ? [] : [{ bearer: [] }];

  const request = operation.requestBody?.content['application/json'];
  const shape = request && schemas[nameOf(request.schema)];
  if (shape && shape.description !== IGNORES_UNKNOWN_FIELDS) shape.additionalProperties = false;
  for (const { content } of Object.values(operation.responses)) addExample(content?.['application/json']);
  addExample(request);

  Object.assign(operation.responses, problemsOf(operation));
  for (const { schema } of operation.parameters) delete schema.nullable;
  if (operation['x-acts-for-tenant']) operation.parameters.push(...ACTING_HEADERS);
  delete operation['x-acts-for-tenant'];
  delete operation['x-refuses'];
}

function addExample(media: Media | undefined): void {
  if (!media) return;
  const { example, items } = media.schema;
  media.example = example ?? (items ? [exampleOf(nameOf(items))] : exampleOf(nameOf(media.schema)));
}

function nameOf({ $ref = '' }: SchemaObject): string {
  return $ref.slice($ref.lastIndexOf('/') + 1);
}
