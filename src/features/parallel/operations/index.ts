export {
  closeParallel,
  type ParallelRequest,
  type ParallelStatus,
  parallelStatus,
  planParallel,
} from './parallel.ts';
