package dev.siding.internal.spring;

import com.google.common.base.Ascii;
import dev.siding.QueueException;
import dev.siding.internal.bootstrap.BackendResolver;
import dev.siding.internal.config.Setting;
import dev.siding.internal.submit.Submission;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.HostTransaction;
import dev.siding.spi.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** An application context, as its queue sees it. */
record SpringHost(ConfigurableApplicationContext context, QueueLifecycle lifecycle)
    implements HostIntegration {
  private static final Set<String> SQL =
      BackendResolver.namesWhere(backend -> !backend.databaseProducts().isEmpty());

  /** The backends that run a copy of the job, and not the object that was pushed. */
  private static final Set<String> SERIALIZING =
      BackendResolver.namesWhere(
          backend -> backend.survivesRestart() || backend.name().equals("test"));

  @Override
  public Settings settings() {
    return EnvironmentSettings.read(context.getEnvironment());
  }

  @Override
  public @Nullable DataSource dataSource(Settings settings) {
    if (settings.find(Setting.URL).isPresent()
        || !settings
            .find(Setting.BACKEND)
            .map(Ascii::toLowerCase)
            .map(SQL::contains)
            .orElse(true)) {
      return null;
    }
    try {
      DataSource found = context.getBeanProvider(DataSource.class).getIfAvailable();
      if (found == null && context.getEnvironment().containsProperty("spring.datasource.url")) {
        throw new QueueException(
            "spring.datasource.url is set, but there is no DataSource to keep the jobs in. Add"
                + " spring-boot-starter-jdbc, set siding.url, or set siding.backend to threaded.");
      }
      return found;
    } catch (NoUniqueBeanDefinitionException e) {
      throw new QueueException(
          "Siding cannot tell which DataSource is to keep the jobs: "
              + e.getBeanNamesFound()
              + ". Mark one @Primary, give one to the builder in a QueueCustomizer, or set"
              + " siding.url.",
          e);
    }
  }

  @Override
  public boolean bundles(String backend) {
    return SQL.contains(backend);
  }

  @Override
  public BackendContext review(BackendContext given) {
    Optional<String> backend = given.settings().find(Setting.BACKEND).map(Ascii::toLowerCase);
    boolean copiesJobs =
        backend
            .map(SERIALIZING::contains)
            .orElse(given.dataSource() != null || given.settings().find(Setting.URL).isPresent());
    if (backend.orElse("sqlite").equals("sqlite") && OptionalDependency.SQLITE.isPresent) {
      SharedSqlite.check(given, context);
    }
    JobCheck check = new JobCheck(context.getBeanFactory(), copiesJobs);
    given.schedules().forEach(recurring -> check.check(recurring.job()));
    return given.beforePush(
        (job, options, next) -> {
          if (!(job instanceof Submission)) {
            SpringTransaction.checkNoFalseCommit();
            check.check(job);
          }
          next.accept(options);
        });
  }

  @Override
  public RuntimeException translate(QueueException failure) {
    return LockFailures.translate(failure);
  }

  @Override
  public <T> T service(Class<T> type) {
    return context.getBean(type);
  }

  @Override
  public void whenReady(Runnable start, boolean keepsAlive) {
    lifecycle.startLater(start, keepsAlive);
  }

  @Override
  public @Nullable HostTransaction transaction() {
    return SpringTransaction.current();
  }

  @Override
  public void onceCommitted(Runnable work, Consumer<QueueException> inDoubt) {
    SpringTransaction open = SpringTransaction.current();
    if (open != null) {
      open.onceCommitted(work, inDoubt);
    } else if (!TransactionSynchronizationManager.isActualTransactionActive()) {
      work.run();
    } else if (TransactionSynchronizationManager.isSynchronizationActive()) {
      SpringTransaction.follow(null, List.of()).outside(work);
    } else {
      apartFromFinished(work);
    }
  }

  /** In an event listener the transaction is still bound, and would swallow a job's writes. */
  private static void apartFromFinished(Runnable work) {
    Map<Object, Object> bound = Map.copyOf(TransactionSynchronizationManager.getResourceMap());
    bound.keySet().forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
    TransactionSynchronizationManager.setActualTransactionActive(false);
    try {
      work.run();
    } finally {
      TransactionSynchronizationManager.setActualTransactionActive(true);
      bound.forEach(TransactionSynchronizationManager::bindResource);
    }
  }
}
