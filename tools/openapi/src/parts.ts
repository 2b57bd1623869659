/** The parts of an OpenAPI document that `complete` reads or writes. */

export interface SchemaObject {
  $ref?: string;
  type?: string;
  description?: string;
  pattern?: string;
  nullable?: boolean;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, SchemaObject>;
  additionalProperties?: boolean;
  items?: SchemaObject;
  allOf?: [SchemaObject];
  example?: unknown;
}

export interface Media {
  schema: SchemaObject;
  example?: unknown;
}

export interface Parameter {
  name: string;
  in: 'path' | 'query' | 'header';
  required: boolean;
  description?: string;
  schema: SchemaObject;
}

export interface Response {
  description: string;
  content?: Record<string, Media>;
}

export interface Operation {
  description?: string;
  security?: object[];
  parameters: Parameter[];
  requestBody?: { content: Record<string, Media> };
  responses: Record<string, Response>;
  'x-permission': string;
  'x-roles'?: string[];
  'x-acts-for-tenant'?: true;
  'x-refuses'?: string[];
}
