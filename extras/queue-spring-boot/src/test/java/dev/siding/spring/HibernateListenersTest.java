package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import dev.siding.fixtures.Postgres;
import dev.siding.spring.App.Part;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostCommitInsertEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.persister.entity.EntityPersister;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Hibernate calls these inside Spring's commit: some before the database's, and some after it. */
class HibernateListenersTest {
  @Entity(name = "visit")
  static class Visit {
    @Id long id = 1;
    @Transient Runnable flushed = () -> {};
    @Transient Runnable committed = () -> {};
    @Transient Runnable rolledBack = () -> {};

    @PostPersist
    void inserted() {
      flushed.run();
    }
  }

  static final class AfterTheEnd implements PostCommitInsertEventListener {
    @Override
    public void onPostInsert(PostInsertEvent event) {
      ((Visit) event.getEntity()).committed.run();
    }

    @Override
    public void onPostInsertCommitFailed(PostInsertEvent event) {
      ((Visit) event.getEntity()).rolledBack.run();
    }

    @Override
    public boolean requiresPostCommitHandling(EntityPersister persister) {
      return true;
    }
  }

  private final Visit visit = new Visit();
  private final List<JobFailure> reports = new CopyOnWriteArrayList<>();
  @AutoClose private Running app;
  private EntityManagerFactory factory;
  private EntityManager entities;

  private void start(String backend) {
    ApplicationContextInitializer<GenericApplicationContext> handler =
        context -> context.registerBean(ErrorHandler.class, () -> reports::add);
    app =
        new Running(
            App.with(Part.JDBC, Part.JPA)
                .initializers(handler)
                .run(
                    "--siding.backend=" + backend,
                    "--spring.datasource.url=" + Postgres.shared().newDatabase(),
                    "--spring.datasource.username=" + Postgres.USER,
                    "--spring.datasource.hikari.auto-commit=false",
                    "--spring.jpa.hibernate.ddl-auto=update"));
    factory = app.context().getBean(EntityManagerFactory.class);
    entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
    factory
        .unwrap(SessionFactoryImplementor.class)
        .getServiceRegistry()
        .requireService(EventListenerRegistry.class)
        .appendListeners(EventType.POST_COMMIT_INSERT, new AfterTheEnd());
  }

  private Visit visit(long id) {
    Visit made = new Visit();
    made.id = id;
    made.flushed = () -> app.push("flushed " + id);
    made.committed = () -> app.push("committed " + id);
    made.rolledBack = () -> app.push("rolled back " + id);
    return made;
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "threaded", "inline", "test"})
  void aPushAfterTheDatabasesCommitOrRollbackRuns(String backend) {
    start(backend);

    app.commit(() -> entities.persist(visit(1)));
    app.transaction()
        .executeWithoutResult(
            status -> {
              entities.persist(visit(2));
              entities.flush();
              status.setRollbackOnly();
            });
    // As open-in-view does.
    try (EntityManager ofTheRequest = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(
          factory, new EntityManagerHolder(ofTheRequest));
      try {
        app.commit(() -> entities.persist(visit(3)));
      } finally {
        TransactionSynchronizationManager.unbindResource(factory);
      }
    }
    Visit breaksTheCommit = visit(4);
    breaksTheCommit.committed =
        () -> {
          throw new IllegalStateException("The listener broke.");
        };
    assertThatThrownBy(() -> app.commit(() -> entities.persist(breaksTheCommit)))
        .hasRootCauseMessage("The listener broke.");
    // As Bean Validation does. Spring calls the outcome unknown, though no commit was sent.
    visit.id = 5;
    visit.flushed =
        () -> {
          app.push("invalid");
          throw new RuntimeException("It is invalid.");
        };
    assertThatThrownBy(() -> app.commit(() -> entities.persist(visit)))
        .hasRootCauseMessage("It is invalid.");

    assertThat(reports).isEmpty();
    app.assertOnlyRan(
        "flushed 1", "committed 1", "rolled back 2", "flushed 3", "committed 3", "flushed 4");
    assertThat(app.sql().queryForList("SELECT id FROM visit", Long.class))
        .containsExactlyInAnyOrder(1L, 3L, 4L);
  }

  @Test
  void aPushFromTheLastFlushIsStoredByTheSameCommit() {
    start("postgres");
    visit.flushed =
        () -> {
          app.push("joined");
          assertThat(app.sql().queryForObject("SELECT count(*) FROM siding_jobs", Long.class))
              .isEqualTo(1);
        };

    app.commit(() -> entities.persist(visit));

    app.assertOnlyRan("joined");
  }

  @Test
  void anInlineJobFromAPostCommitListenerKeepsItsWrites() {
    start("inline");
    visit.committed =
        () ->
            app.queue().push(() -> app.commit(() -> app.sql().execute("SELECT 7 AS n INTO notes")));

    app.commit(() -> entities.persist(visit));

    assertThat(app.sql().queryForList("SELECT n FROM notes", Integer.class)).containsExactly(7);
  }
}
