import { IgnoresUnknownFields, PageQuery } from '@aviso/rest';

@IgnoresUnknownFields()
export class DialectPageQuery extends PageQuery {}
