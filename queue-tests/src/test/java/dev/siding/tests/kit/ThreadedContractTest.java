package dev.siding.tests.kit;

import java.util.EnumSet;

class ThreadedContractTest extends BackendContract {
  ThreadedContractTest() {
    super("threaded", EnumSet.allOf(Feature.class));
  }
}
