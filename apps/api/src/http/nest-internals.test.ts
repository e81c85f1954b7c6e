import { expect, test } from '@jest/globals';
import { RouterExecutionContext } from '@nestjs/core/router/router-execution-context.js';
import { letRequestsDieYoung } from './nest-internals.js';

test('replaces a method that Nest still has', () => {
  const method = () => Reflect.get(RouterExecutionContext.prototype, 'settleHandlerStreams');
  expect(String(method())).toContain('lateHandlerStreams.set');
  letRequestsDieYoung();
  expect(String(method())).not.toContain('lateHandlerStreams');
});
