import { OPTION_LIST } from '@aviso/endpoints';
import { EndpointService } from '@aviso/grpc';
import { ScalarType } from '@bufbuild/protobuf';

const { createEndpoint, updateEndpoint, getEndpoint } = EndpointService.method;
const SCALARS = { boolean: 'bool', integer: 'int32', string: 'string' };

/** A field's type as a .proto file writes it. */
function declarationOf(field) {
  const type = field.message?.typeName ?? ScalarType[field.scalar].toLowerCase();
  if (field.fieldKind === 'map') return `map<string, ${type}>`;
  if (field.fieldKind === 'list') return `repeated ${type}`;
  return field.proto.proto3Optional ? `optional ${type}` : type;
}

/**
 * The declarations through which an option's JSON passes unchanged. A plain scalar cannot tell zero from unset, nor a
 * repeated field empty from unset, so each fits only where the two mean the same.
 */
function fittingDeclarations({ type, isList, default: fallback }, isRequest) {
  if (type === 'json') return ['google.protobuf.Value'];
  if (type === 'object' && !isList) return ['google.protobuf.Struct', 'map<string, string>'];
  if (isList)
    return fallback?.length === 0
      ? [`repeated ${SCALARS[type] ?? 'google.protobuf.Struct'}`]
      : ['google.protobuf.ListValue'];
  return isRequest || fallback === null ? [`optional ${SCALARS[type]}`] : [SCALARS[type]];
}

describe.each([
  {
    message: getEndpoint.output.field.endpoint.message,
    others: [
      'id',
      'url',
      'profile',
      'environment',
      'status',
      'disabled_reason',
      'created_at',
      'public_key',
      'trusted_authorities',
      'version',
      'overlap_ends_at',
    ],
  },
  { message: createEndpoint.input, others: ['url', 'profile', 'id', 'secret', 'status', 'created_at'] },
  { message: updateEndpoint.input, others: ['id', 'url', 'profile', 'status', 'clear'] },
])('the message $message.name in endpoints.proto', ({ message, others }) => {
  test('has a field for each row of the table of options, and no other option', () => {
    const names = message.fields.map(({ name }) => name).filter((name) => !others.includes(name));
    expect(names.sort()).toEqual(OPTION_LIST.map(({ name }) => name).sort());
  });

  test.each(OPTION_LIST)('declares $name with a type that fits its row', (option) => {
    const field = message.fields.find(({ name }) => name === option.name);
    expect(fittingDeclarations(option, message.name.endsWith('Request'))).toContain(
      field && declarationOf(field),
    );
  });
});
