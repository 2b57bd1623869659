import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ApiBearerAuth, ApiExtension } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Authenticator } from './authenticator';
import { type Actor, actorOf, type Caller, type Permission } from './caller';

const PERMISSION = Symbol('permission');

export type AdmittedRequest = FastifyRequest & { caller: Caller };

export function Requires(permission: Permission): MethodDecorator {
  return applyDecorators(
    SetMetadata(PERMISSION, permission),
    ApiBearerAuth(),
    ApiExtension('x-permission', permission),
  );
}

export function Public(): MethodDecorator {
  return SetMetadata(PERMISSION, 'public');
}

export const CurrentCaller = createParamDecorator(
  (_: unknown, context: ExecutionContext): Caller =>
    context.switchToHttp().getRequest<AdmittedRequest>().caller,
);

export const CurrentActor = createParamDecorator((_: unknown, context: ExecutionContext): Actor => {
  const { caller, headers } = context.switchToHttp().getRequest<AdmittedRequest>();
  return actorOf(caller, headers);
});

/** Guards every HTTP route. One that declares nothing is the admin's alone. */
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
    const request = context.switchToHttp().getRequest<AdmittedRequest>();
    request.caller = await this.authenticator.admit(request.headers.authorization, permission ?? 'admin');
    return true;
  }
}
