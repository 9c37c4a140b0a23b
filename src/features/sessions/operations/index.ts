export {
  installHooks,
  installPlugin,
  type PluginReport,
  type PluginRequest,
  uninstallHooks,
  uninstallPlugin,
} from './plugin-install.ts';
export { type SessionContext, sessionContext } from './session-context.ts';
export { type Drained, drainSpool, type PrunedTraces, type PruneTracesRequest, pruneTraces } from './trace-store.ts';
export {
  auditTraces,
  exportTraces,
  listTraces,
  type RuntimeStatus,
  runtimeStatus,
  showTrace,
  summarizeTraces,
  type TraceAudit,
  type TraceExport,
  type TraceFilter,
  type TracePage,
  traceEvents,
} from './traces.ts';
