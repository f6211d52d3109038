// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Pausable} from "@openzeppelin/contracts/utils/Pausable.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {ERC165Checker} from "@openzeppelin/contracts/utils/introspection/ERC165Checker.sol";

/// Stands in for BNB Chain's ERC-8183 kernel with one payment token. Anyone may use its owner's functions.
contract SingleTokenKernel is Pausable, ReentrancyGuardTransient {
    using SafeERC20 for IERC20;

    enum Status { Open, Funded, Submitted, Completed, Rejected, Expired }

    struct Job {
        uint256 id;
        address client;
        address provider;
        address evaluator;
        string description;
        uint256 budget;
        uint256 expiredAt;
        Status status;
        address hook;
        uint256 submittedAt;
        bytes32 deliverable;
    }

    address public paymentToken;
    uint256 public platformFeeBP;
    address public platformTreasury;
    uint256 public jobCounter;
    mapping(uint256 => Job) internal records;

    event JobCreated(
        uint256 indexed jobId, address indexed client, address indexed provider, address evaluator, uint256 expiredAt, address hook
    );
    event ProviderSet(uint256 indexed jobId, address indexed provider);
    event BudgetSet(uint256 indexed jobId, uint256 amount);
    event JobFunded(uint256 indexed jobId, address indexed client, address indexed provider, uint256 amount);
    event JobSubmitted(uint256 indexed jobId, address indexed provider, bytes32 deliverable);
    event JobCompleted(uint256 indexed jobId, address indexed evaluator, bytes32 reason);
    event JobRejected(uint256 indexed jobId, address indexed rejector, bytes32 reason);
    event JobExpired(uint256 indexed jobId);
    event PaymentReleased(uint256 indexed jobId, address indexed provider, uint256 amount);
    event Refunded(uint256 indexed jobId, address indexed client, uint256 amount);

    error InvalidJob();
    error WrongStatus();
    error Unauthorized();
    error ExpiryTooShort();
    error ExpiryTooLong();
    error HookMissingInterface();
    error ProviderAlreadySet();
    error ProviderNotSet();
    error BudgetMismatch();
    error FeeTooHigh();

    modifier hooked(uint256 jobId, bytes memory data) {
        _requireNotPaused();
        require(records[jobId].id != 0, InvalidJob());
        _hook("beforeAction(uint256,bytes4,bytes)", jobId, data);
        _;
        _hook("afterAction(uint256,bytes4,bytes)", jobId, data);
    }

    constructor(address token) {
        paymentToken = token;
    }

    function pause() external {
        _pause();
    }

    function unpause() external {
        _unpause();
    }

    function setPlatformFee(uint256 bps, address treasury) external {
        require(bps <= 1000, FeeTooHigh());
        (platformFeeBP, platformTreasury) = (bps, treasury);
    }

    function getJob(uint256 jobId) external view returns (Job memory) {
        return records[jobId];
    }

    function createJob(address provider, address evaluator, uint256 expiredAt, string memory description, address hook)
        public
        nonReentrant
        whenNotPaused
        returns (uint256 jobId)
    {
        require(expiredAt > block.timestamp + 5 minutes, ExpiryTooShort());
        require(expiredAt <= block.timestamp + 365 days, ExpiryTooLong());
        require(ERC165Checker.supportsInterface(hook, 0x7ff6bc9e), HookMissingInterface());
        jobId = ++jobCounter;
        records[jobId] = Job(jobId, msg.sender, provider, evaluator, description, 0, expiredAt, Status.Open, hook, 0, 0);
        emit JobCreated(jobId, msg.sender, provider, evaluator, expiredAt, hook);
        _hook("afterAction(uint256,bytes4,bytes)", jobId, abi.encode(msg.sender, provider, evaluator));
    }

    function setProvider(uint256 jobId, address provider, bytes calldata opt)
        external
        nonReentrant
        hooked(jobId, abi.encode(provider, opt))
    {
        Job storage job = _job(jobId, Status.Open, records[jobId].client);
        require(job.provider == address(0), ProviderAlreadySet());
        job.provider = provider;
        emit ProviderSet(jobId, provider);
    }

    function setBudget(uint256 jobId, uint256 amount, bytes calldata opt)
        external
        nonReentrant
        hooked(jobId, abi.encode(amount, opt))
    {
        Job storage job = records[jobId];
        _job(jobId, Status.Open, msg.sender == job.provider ? job.provider : job.client).budget = amount;
        emit BudgetSet(jobId, amount);
    }

    function fund(uint256 jobId, uint256 expectedBudget, bytes calldata opt) external nonReentrant hooked(jobId, opt) {
        Job storage job = _job(jobId, Status.Open, records[jobId].client);
        require(job.provider != address(0), ProviderNotSet());
        require(job.budget == expectedBudget, BudgetMismatch());
        require(block.timestamp < job.expiredAt, WrongStatus());
        job.status = Status.Funded;
        _token(jobId).safeTransferFrom(msg.sender, address(this), expectedBudget);
        emit JobFunded(jobId, msg.sender, job.provider, expectedBudget);
    }

    function submit(uint256 jobId, bytes32 deliverable, bytes calldata opt)
        external
        nonReentrant
        hooked(jobId, abi.encode(deliverable, opt))
    {
        Job storage job = _job(jobId, Status.Funded, records[jobId].provider);
        require(block.timestamp < job.expiredAt, WrongStatus());
        (job.status, job.submittedAt, job.deliverable) = (Status.Submitted, block.timestamp, deliverable);
        emit JobSubmitted(jobId, msg.sender, deliverable);
    }

    function complete(uint256 jobId, bytes32 reason, bytes calldata opt)
        external
        nonReentrant
        hooked(jobId, abi.encode(reason, opt))
    {
        Job storage job = _job(jobId, Status.Submitted, records[jobId].evaluator);
        job.status = Status.Completed;
        uint256 fee = job.budget * platformFeeBP / 10_000;
        if (fee > 0) _token(jobId).safeTransfer(platformTreasury, fee);
        _token(jobId).safeTransfer(job.provider, job.budget - fee);
        emit JobCompleted(jobId, msg.sender, reason);
        emit PaymentReleased(jobId, job.provider, job.budget - fee);
    }

    function reject(uint256 jobId, bytes32 reason, bytes calldata opt)
        external
        nonReentrant
        hooked(jobId, abi.encode(reason, opt))
    {
        Job storage job = records[jobId];
        if (job.status == Status.Open) {
            _job(jobId, Status.Open, job.client).status = Status.Rejected;
        } else {
            require(msg.sender == job.evaluator, Unauthorized());
            _refund(job, Status.Rejected);
        }
        emit JobRejected(jobId, msg.sender, reason);
    }

    function claimRefund(uint256 jobId) external nonReentrant {
        require(block.timestamp >= records[jobId].expiredAt, WrongStatus());
        _refund(records[jobId], Status.Expired);
        emit JobExpired(jobId);
    }

    function _token(uint256) internal view virtual returns (IERC20) {
        return IERC20(paymentToken);
    }

    function _job(uint256 jobId, Status status, address caller) private view returns (Job storage job) {
        job = records[jobId];
        require(job.status == status, WrongStatus());
        require(msg.sender == caller, Unauthorized());
    }

    function _refund(Job storage job, Status end) private {
        require(job.status == Status.Funded || job.status == Status.Submitted, WrongStatus());
        job.status = end;
        _token(job.id).safeTransfer(job.client, job.budget);
        emit Refunded(job.id, job.client, job.budget);
    }

    function _hook(string memory signature, uint256 jobId, bytes memory data) private {
        (bool ok, bytes memory reply) =
            records[jobId].hook.call{gas: 1_000_000}(abi.encodeWithSignature(signature, jobId, msg.sig, data));
        Address.verifyCallResult(ok, reply);
    }
}

/// The newer kernel, in which each job has its own payment token.
contract MultiTokenKernel is SingleTokenKernel {
    mapping(uint256 => address) private tokens;

    event JobPaymentTokenBound(uint256 indexed jobId, address indexed token);

    constructor(address token) SingleTokenKernel(token) {}

    function createJobWithToken(
        address provider,
        address evaluator,
        uint256 expiredAt,
        string memory description,
        address hook,
        address token
    ) external returns (uint256 jobId) {
        jobId = createJob(provider, evaluator, expiredAt, description, hook);
        tokens[jobId] = token;
        emit JobPaymentTokenBound(jobId, token);
    }

    function jobPaymentToken(uint256 jobId) public view returns (address) {
        require(records[jobId].id != 0, InvalidJob());
        return tokens[jobId] == address(0) ? paymentToken : tokens[jobId];
    }

    function _token(uint256 jobId) internal view override returns (IERC20) {
        return IERC20(jobPaymentToken(jobId));
    }
}

/// Fills a kernel with finished jobs, many in one transaction.
contract JobFiller {
    function fill(SingleTokenKernel kernel, address desk, address judge, uint256 count) external {
        for (uint256 i; i < count; ++i) {
            kernel.reject(kernel.createJob(desk, judge, block.timestamp + 1 hours, "filler", desk), 0, "");
        }
    }
}

/// Stands in for the ERC-8004 identity registry.
contract IdentityRegistry {
    uint256 private lastId;
    mapping(uint256 => address) public ownerOf;
    mapping(uint256 => string) public tokenURI;
    mapping(address => uint256) public balanceOf;

    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == 0x80ac58cd;
    }

    function register(string calldata agentURI) external returns (uint256 agentId) {
        agentId = ++lastId;
        ownerOf[agentId] = msg.sender;
        tokenURI[agentId] = agentURI;
        balanceOf[msg.sender]++;
        emit Registered(agentId, agentURI, msg.sender);
    }
}
