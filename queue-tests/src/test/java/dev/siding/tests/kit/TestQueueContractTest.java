package dev.siding.tests.kit;

import java.util.EnumSet;

class TestQueueContractTest extends BackendContract {
  TestQueueContractTest() {
    super("test", EnumSet.allOf(Feature.class));
  }

  @Override
  protected boolean keepsWaitingJobs() {
    return true;
  }
}
