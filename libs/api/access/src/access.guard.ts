import { onMethod } from '@aviso/rest';
import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  UseInterceptors,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ApiExtension } from '@nestjs/swagger';
import { Authenticator } from './authenticator';
import { callOf } from './call';
import { type Actor, actorOf, type Caller } from './caller';
import { RecordPayloadReads } from './payload-reads';
import { type Permission, REQUIREMENTS, rolesWith } from './permissions';
import { InTurn } from './request-turns';

const PERMISSION = Symbol('permission');

/**
 * Declares what a route or gRPC method asks of its caller, and makes its requests wait for their tenant's turn.
 * Publishing does not wait here, because fan-out rotates tenants itself, by the work that their events make.
 */
export function Requires(permission: Permission): MethodDecorator {
  const turns = permission === 'events:publish' ? [] : [UseInterceptors(InTurn, RecordPayloadReads)];
  return applyDecorators(
    SetMetadata(PERMISSION, permission),
    ApiExtension('x-permission', REQUIREMENTS[permission].otherwise),
    ApiExtension('x-roles', rolesWith(permission)),
    ...turns,
  );
}

export function Public(): MethodDecorator {
  return applyDecorators(SetMetadata(PERMISSION, 'public'), ApiExtension('x-permission', 'public'));
}

export const CurrentCaller = createParamDecorator(
  (_: unknown, context: ExecutionContext): Caller => callOf(context).caller,
);

export const CurrentActor = createParamDecorator(
  (_: unknown, context: ExecutionContext): Actor => {
    const { caller, headers } = callOf(context);
    return actorOf(caller, headers);
  },
  [onMethod(ApiExtension('x-acts-for-tenant', true))],
);

/** For a route that staff may also call for no tenant, by sending neither of the headers that name one. */
export const CurrentActorIfAny = createParamDecorator(
  (_: unknown, context: ExecutionContext): Actor | undefined => {
    const { caller, headers } = callOf(context);
    const namesRealm = 'aviso-tenant' in headers || 'aviso-environment' in headers;
    return caller.kind === 'tenant' || namesRealm ? actorOf(caller, headers) : undefined;
  },
  [onMethod(ApiExtension('x-acts-for-tenant', true))],
);

/** Guards every route and gRPC method. One that declares nothing is the admin's alone. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const permission = this.reflector.get<Permission | 'public' | undefined>(
      PERMISSION,
      context.getHandler(),
    );
    if (permission === 'public') return true;
    const call = callOf(context);
    call.caller = await this.authenticator.admit(
      call.headers.authorization?.toString(),
      permission ?? 'admin',
    );
    return true;
  }
}
