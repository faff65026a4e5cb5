# Runs one round for each line of input, and prints its jobs a second.
require "redis"
require "redis/connection/hiredis"
require "sidekiq"
require "sidekiq/launcher"

URL, PAYLOAD = ARGV[0], ARGV[3]
WORKERS = Integer(ARGV[1])
ROUND = Integer(ARGV[2]) / 1e9
RUNS = Sidekiq::Processor::Counter.new

Redis.silence_deprecations = true
Redis.sadd_returns_boolean = false
Sidekiq.logger = Sidekiq::Logger.new($stderr, level: :warn)
Sidekiq.redis = {url: URL, size: WORKERS + 5, driver: :hiredis, network_timeout: 60}

class NoOp
  include Sidekiq::Worker
  # Nobody serves this queue. A drain starts by renaming it.
  sidekiq_options queue: "held"

  def perform(_payload) = RUNS.incr
end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def push_list(jobs) = Sidekiq::Client.push_bulk("class" => NoOp, "args" => Array.new(jobs) { [PAYLOAD] })

def push(threads, list)
  start = now
  pushers = Array.new(threads) do
    Thread.new do
      jobs = 0
      while now < start + ROUND
        list == 1 ? NoOp.perform_async(PAYLOAD) : push_list(list)
        jobs += list
      end
      jobs
    end
  end
  pushers.sum(&:value) / (now - start)
end

def drain(fewest, list)
  @workers ||= Sidekiq::Manager.new(worker_options).tap(&:start)
  jobs = [fewest, (@speed.to_f * ROUND).to_i].max
  jobs.times.each_slice(list) { |slice| push_list(slice.size) }
  start = now
  Sidekiq.redis { |redis| redis.rename("queue:held", "queue:default") }
  ran = 0
  while ran < jobs && now < start + 60
    sleep 0.001
    ran += RUNS.reset
  end
  abort "#{ran} jobs ran, of #{jobs}." unless ran == jobs
  @speed = jobs / (now - start)
end

def worker_options
  options = Sidekiq.options.merge(concurrency: WORKERS, queues: ["default"], strict: true)
  options.merge(fetch: Sidekiq::BasicFetch.new(options))
end

$stdout.sync = true
puts "ready"
$stdin.each_line do |line|
  round, *sizes = line.split
  puts send(round, *sizes.map { |size| Integer(size) })
end
