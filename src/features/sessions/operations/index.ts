export {
  installHooks,
  installPlugin,
  type PluginReport,
  type PluginRequest,
  uninstallHooks,
  uninstallPlugin,
} from './plugin-install.ts';
export { type RuntimeStatus, runtimeStatus } from './runtime.ts';
export { type SessionContext, sessionContext } from './session-context.ts';
export { type Drained, drainSpool, type PrunedTraces, type PruneTracesRequest, pruneTraces } from './trace-store.ts';
export {
  auditTraces,
  exportTraces,
  listTraces,
  showTrace,
  summarizeTraces,
  type TraceAudit,
  type TraceExport,
  type TraceFilter,
  type TracePage,
  traceEvents,
} from './traces.ts';
