import { gitTreeProperties } from './git-trees.ts';

gitTreeProperties(100);
